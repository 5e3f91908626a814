"""A solver with one bug, for trying out `onemove stress`."""
import sys

STRAIGHT = [(1, 0), (-1, 0), (0, 1), (0, -1)]
DIAGONAL = [(1, 1), (1, -1), (-1, 1), (-1, -1)]
JUMPS = [(a * x, b * y) for a, b in [(1, 2), (2, 1)] for x, y in DIAGONAL]
MOVES = {
    "K": (STRAIGHT + DIAGONAL, range(1, 2)),
    "Q": (STRAIGHT + DIAGONAL, range(1, 8)),
    "R": (STRAIGHT, range(1, 8)),
    "B": (DIAGONAL, range(1, 7)),
    "N": (JUMPS, range(1, 2)),
    "P": (DIAGONAL[:2], range(1, 2)),
}

tokens = iter(sys.stdin.read().split())
for case in range(1, int(next(tokens)) + 1):
    pieces = [next(tokens) for _ in range(int(next(tokens)))]
    board = {(ord(piece[0]), int(piece[1])): piece[3] for piece in pieces}
    count = 0
    for (row, column), kind in board.items():
        steps, distances = MOVES[kind]
        for row_step, column_step in steps:
            count += any((row + distance * row_step, column + distance * column_step) in board for distance in distances)
    print(f"Case #{case}: {count}")
