"""A `quiz` bot over TCP: python3 tcp_bot.py [PORT]"""

import os
import random
import sys
from socketserver import StreamRequestHandler, ThreadingTCPServer


def play(rows: list[str]) -> tuple[int, int]:
    """The row and column of a free cell, from 0."""
    cells = [(r, c) for r, row in enumerate(rows) for c in range(len(row))]
    return random.choice([(r, c) for r, c in cells if rows[r][c] == "_"])


class Bot(StreamRequestHandler):
    def handle(self) -> None:
        self.rfile.readline()  # the referee's hello
        self.rfile.readline()  # this bot's mark and the size: X 3x3
        self.wfile.write(b"hello my name is tcp_bot\n")
        rows: list[str] = []
        for line in self.rfile:
            if line.strip() == b"move":
                self.wfile.write(b"%d,%d\n" % play(rows))
            else:
                rows = line.decode().split()  # the board, or at last the result


port = int(sys.argv[1] if len(sys.argv) > 1 else os.environ.get("PORT", "4000"))
ThreadingTCPServer.allow_reuse_address = True
ThreadingTCPServer.request_queue_size = 128  # room for games played at once
ThreadingTCPServer(("127.0.0.1", port), Bot).serve_forever()
