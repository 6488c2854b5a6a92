"""A small gomoku engine in the Gomocup protocol: python3 gomocup_engine.py [--old]

With --old it stands for an earlier, weaker version, which never blocks.
"""

import sys

Point = tuple[int, int]
OWN, OPPONENT = 1, 2
DIRECTIONS = [(1, 0), (0, 1), (1, 1), (1, -1)]
BLOCKS = "--old" not in sys.argv


def worth(stones: dict[Point, int], point: Point, owner: int) -> int:
    """How long the rows are that a stone of this owner would make here."""
    total = 0
    for dx, dy in DIRECTIONS:
        length = 1
        for sign in (1, -1):
            x, y = point
            while stones.get((x := x + sign * dx, y := y + sign * dy)) == owner:
                length += 1
        total += 10**length
    return total


def choose(stones: dict[Point, int], size: int) -> Point:
    """The best free point beside a stone, or the centre of an empty board."""
    near = {(x + i, y + j) for x, y in stones for i in (-1, 0, 1) for j in (-1, 0, 1)}
    free = sorted(p for p in near - stones.keys() if 0 <= min(p) and max(p) < size)

    def value(point: Point) -> int:
        defence = worth(stones, point, OPPONENT) if BLOCKS else 0
        return 2 * worth(stones, point, OWN) + defence

    return max(free, key=value, default=(size // 2, size // 2))


def main() -> None:
    size = 0
    stones: dict[Point, int] = {}
    for line in sys.stdin:
        match line.replace(",", " ").split():
            case ["START", side]:
                size = int(side)
                print("OK", flush=True)
            case ["RESTART"]:
                stones.clear()
                print("OK", flush=True)
            case [x, y, owner] if x.isdigit():  # a stone between BOARD and DONE
                stones[int(x), int(y)] = int(owner)
            case ["BEGIN" | "DONE" | "TURN", *last]:
                if last:
                    stones[int(last[0]), int(last[1])] = OPPONENT
                move = choose(stones, size)
                stones[move] = OWN
                print(f"{move[0]},{move[1]}", flush=True)
            case ["BOARD"]:
                stones.clear()
            case ["INFO", *_] | []:
                pass
            case ["END"]:
                return
            case _:
                print("UNKNOWN", flush=True)


main()
