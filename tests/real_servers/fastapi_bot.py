"""Its route ends in a slash, so FastAPI redirects /move."""

from fastapi import FastAPI
from first_free import play

app = FastAPI()


@app.get("/move/")
async def move(board: str) -> str:
    return play(board)
