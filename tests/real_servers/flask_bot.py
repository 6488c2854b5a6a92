"""Its route ends in a slash, so Flask redirects /move. It takes LOAD_SECONDS to load."""

import os
import time

from first_free import play
from flask import Flask, request

time.sleep(float(os.environ.get("LOAD_SECONDS", "0")))
app = Flask(__name__)


@app.get("/move/")
def move() -> str:
    return play(request.args["board"])
