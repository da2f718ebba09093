"""Draws ratios to peers as bars, in an SVG that reads on a light or a dark page."""

import math
from html import escape

WIDTH, LEFT, RIGHT, TOP, PITCH = 760, 330, 50, 44, 26


def bar_chart(title, bars):
    """Each bar is (label, ratio)."""
    most = math.ceil(max(ratio for _, ratio in bars))
    bottom = TOP + PITCH * len(bars)

    def x(ratio):
        return round(LEFT + (WIDTH - LEFT - RIGHT) * ratio / most, 1)

    def text(left, baseline, words, anchor="start"):
        return f'<text x="{left}" y="{baseline}" text-anchor="{anchor}">{escape(words)}</text>'

    def grid_line(left):
        return f'<path d="M{left} {TOP}V{bottom}" stroke="#ddd"/>'

    parts = [f'<rect width="{WIDTH}" height="{bottom + 50}" fill="#fff"/>', text(12, 24, title)]
    for tick in range(0, most + 1, math.ceil(most / 12)):
        parts += [grid_line(x(tick)), text(x(tick), bottom + 16, f"{tick}", "middle")]
    for index, (label, ratio) in enumerate(bars):
        top = TOP + PITCH * index
        size = f'width="{x(ratio) - LEFT:.1f}" height="16"'
        parts.append(f'<rect x="{LEFT}" y="{top + 5}" {size} fill="#2a6fb0"/>')
        parts.append(text(LEFT - 8, top + 17, label, "end"))
        parts.append(text(x(ratio) + 6, top + 17, f"{ratio:.1f}"))
    parts.append(text(LEFT, bottom + 38, "Times the peer's speed"))
    size = f'width="{WIDTH}" height="{bottom + 50}"'
    font = 'font-family="sans-serif" font-size="13" fill="#222"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>\n{"\n".join(parts)}\n</svg>\n'
