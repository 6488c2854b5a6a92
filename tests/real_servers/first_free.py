"""What the Python bots play: the lowest free cell."""


def play(board: str) -> str:
    mark = "O" if board.count("X") > board.count("O") else "X"
    return board.replace(" ", mark, 1)
