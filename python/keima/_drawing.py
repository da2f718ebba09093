"""Draws a board for a notebook."""

import numpy as np
from numpy.typing import NDArray

COLUMNS = "ABCDEFGHJKLMNOPQRSTUVWXYZ"
PIXELS_A_POINT = 28


def star_points(width: int, height: int) -> list[tuple[int, int]]:
    def lines(size: int) -> list[int]:
        edge = 3 if size > 11 else 2
        return [edge, size - 1 - edge] + ([size // 2] if size % 2 and size > 13 else [])

    corners = [(x, y) for x in lines(width) for y in lines(height) if min(width, height) >= 8]
    return corners + ([(width // 2, height // 2)] if width % 2 and height % 2 else [])


def board_svg(board: NDArray[np.int8], last_move: int | None) -> str:
    height, width = board.shape
    grid = [f"M0 {y}H{width - 1}" for y in range(height)]
    grid += [f"M{x} 0V{height - 1}" for x in range(width)]
    parts = [
        f'<rect x="-1.5" y="-1" width="{width + 1.5}" height="{height + 1.5}" fill="#e3b96b"/>',
        f'<path d="{"".join(grid)}" stroke="#222" stroke-width=".035" stroke-linecap="square"/>',
        *(f'<circle cx="{x}" cy="{y}" r=".1" fill="#222"/>' for x, y in star_points(width, height)),
    ]
    labels = [(x, height, COLUMNS[x]) for x in range(width)]
    labels += [(-1, y, str(height - y)) for y in range(height)]
    # Some renderers round a tiny font's size, so the labels have a scale of their own.
    parts.append('<g transform="scale(.025)" font-size="17" text-anchor="middle" fill="#222">')
    parts += [f'<text x="{40 * x}" y="{40 * y + 6}">{label}</text>' for x, y, label in labels]
    parts.append("</g>")
    for y, x in np.argwhere(board):
        color, contrast = ("black", "white") if board[y, x] > 0 else ("white", "black")
        centre = f'cx="{x}" cy="{y}"'
        parts.append(f'<circle {centre} r=".47" fill="{color}" stroke="#222" stroke-width=".03"/>')
        if y * width + x == last_move:
            ring = f'r=".24" fill="none" stroke="{contrast}" stroke-width=".07"'
            parts.append(f"<circle {centre} {ring}/>")
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" role="img" aria-label="A {width}x{height} board" '
        f'font-family="sans-serif" width="{(width + 1.5) * PIXELS_A_POINT:.0f}" '
        f'viewBox="-1.5 -1 {width + 1.5} {height + 1.5}">{"".join(parts)}</svg>'
    )
