"""Lets a bot that keeps the game on its server play: python3 stateful_adapter.py URL

The referee runs this once for each game, and speaks `quiz` to it on stdin and stdout.
It assumes the API below. Change `new_game` and `reply_to` to fit yours.

    POST /games            {"bot": "O"}  ->  {"id": "7"}
    POST /games/7/moves    {"cell": 4}   ->  {"cell": 0}   (null asks for X's first move)
"""

import json
import sys
from typing import Any
from urllib.request import Request, urlopen


def post(path: str, message: dict[str, object]) -> Any:
    headers = {"Content-Type": "application/json"}
    request = Request(sys.argv[1] + path, json.dumps(message).encode(), headers)
    with urlopen(request) as response:
        return json.load(response)


def new_game(mark: str) -> str:
    return str(post("/games", {"bot": mark})["id"])


def reply_to(game: str, cell: int | None) -> int:
    return int(post(f"/games/{game}/moves", {"cell": cell})["cell"])


def main() -> None:
    input()  # the referee's hello
    mark, size = input().split()
    columns = int(size.split("x")[-1])
    game = new_game(mark)
    print("hello my name is stateful_adapter", flush=True)
    theirs: set[int] = set()
    latest: int | None = None
    for line in sys.stdin:
        if line.strip() == "move":
            row, column = divmod(reply_to(game, latest), columns)
            print(f"{row},{column}", flush=True)
        elif line.strip() in ("win", "lose", "draw"):
            return
        else:
            board = "".join(line.split())
            now = {i for i, content in enumerate(board) if content not in ("_", mark)}
            latest = next(iter(now - theirs), latest)
            theirs = now


main()
