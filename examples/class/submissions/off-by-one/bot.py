def move(board: list[list[str | None]]) -> tuple[int, int]:
    """Broken on purpose: it never looks at the last column."""
    return next((r, c) for r in range(3) for c in range(2) if board[r][c] is None)
