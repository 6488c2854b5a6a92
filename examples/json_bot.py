"""A bot with a JSON format of its own: python3 json_bot.py [PORT]"""

import json
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Bot(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        """Takes {"grid": [[0, 1, 2], …]}, where 0 is free, and answers {"row": 1, "col": 1}."""
        try:
            grid = json.loads(self.rfile.read(int(self.headers["Content-Length"])))[
                "grid"
            ]
            free = [
                (row, col)
                for row in range(3)
                for col in range(3)
                if grid[row][col] == 0
            ]
            row, col = (1, 1) if (1, 1) in free else free[0]
        except (ValueError, LookupError, TypeError):
            self.send_error(400)
            return
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"row": row, "col": col}).encode())

    def log_message(self, format: str, *args: object) -> None:
        """Stay quiet: a line for every move would bury real errors."""


port = int(sys.argv[1] if len(sys.argv) > 1 else "8002")
ThreadingHTTPServer(("127.0.0.1", port), Bot).serve_forever()
