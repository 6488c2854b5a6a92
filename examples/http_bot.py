"""A `board` bot over HTTP: python3 http_bot.py [PORT]"""

import os
import random
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


def play(board: str) -> str:
    """The board with one more mark. Spaces are empty cells, so never strip them."""
    mark = "X" if board.count("X") == board.count("O") else "O"
    cell = random.choice([i for i, content in enumerate(board) if content == " "])
    return board[:cell] + mark + board[cell + 1 :]


class Bot(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        board = parse_qs(urlsplit(self.path).query)["board"][0].strip("|")
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"|{play(board)}|".encode())

    def log_message(self, format: str, *args: object) -> None:
        """Stay quiet: a line for every move would bury real errors."""


port = int(sys.argv[1] if len(sys.argv) > 1 else os.environ.get("PORT", "8001"))
ThreadingHTTPServer.request_queue_size = 128  # room for games played at once
ThreadingHTTPServer(("127.0.0.1", port), Bot).serve_forever()
