def move(board: list[list[str | None]]) -> tuple[int, int]:
    """The free cell that is nearest to the centre."""
    free = [(r, c) for r in range(3) for c in range(3) if board[r][c] is None]
    return min(free, key=lambda cell: abs(cell[0] - 1) + abs(cell[1] - 1))
