"""Draws scores against training time, as an SVG."""

import math
import statistics
from html import escape

WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 760, 400, 56, 170, 44, 52
COLOURS = ["#2a6fb0", "#c46a00", "#2e8b57", "#8a4fb0"]
TICKS = [step * 10**power for power in range(-2, 5) for step in (1, 2, 5)]


def wilson_interval(points):
    """The 95% interval of a score. Draws make it a little too wide."""
    score, room = statistics.mean(points), 1.96**2 / len(points)
    reach = math.sqrt(room * score * (1 - score) + room**2 / 4)
    return [(score + room / 2 + side * reach) / (1 + room) for side in (-1, 1)]


def curve_chart(title, curves):
    """`curves` gives each opponent's name a list of (minutes, the games' points)."""
    times = [minutes for curve in curves.values() for minutes, _ in curve]
    first, last = min(times) / 1.15, max(times) * 1.05

    def x(minutes):
        return round(LEFT + (WIDTH - LEFT - RIGHT) * math.log(minutes / first, last / first), 1)

    def y(score):
        return round(TOP + (HEIGHT - TOP - BOTTOM) * (1 - score), 1)

    def text(left, baseline, words, anchor="start", colour="#222"):
        place = f'x="{left}" y="{baseline}" text-anchor="{anchor}"'
        return f'<text {place} fill="{colour}">{escape(words)}</text>'

    def path(steps, colour, width=1):
        return f'<path d="M{steps}" fill="none" stroke="{colour}" stroke-width="{width}"/>'

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="#fff"/>', text(12, 24, title)]
    for score in (0, 0.25, 0.5, 0.75, 1):
        parts.append(path(f"{LEFT} {y(score)}H{x(last)}", "#888" if score == 0.5 else "#ddd"))
        parts.append(text(LEFT - 8, y(score) + 4, f"{score:.0%}", "end"))
    for tick in (tick for tick in TICKS if first <= tick <= last):
        parts.append(path(f"{x(tick)} {y(0)}V{y(1)}", "#ddd"))
        parts.append(text(x(tick), y(0) + 18, f"{tick:g}", "middle"))
    parts.append(text(LEFT, HEIGHT - 12, "Minutes of training. Bars are 95% intervals."))
    for index, (name, curve) in enumerate(curves.items()):
        colour = COLOURS[index % len(COLOURS)]
        dots = [(x(minutes), y(statistics.mean(points))) for minutes, points in curve]
        parts.append(path("L".join(f"{left} {top}" for left, top in dots), colour, 2))
        for (left, top), (_, points) in zip(dots, curve, strict=True):
            low, high = wilson_interval(points)
            parts.append(path(f"{left} {y(low)}V{y(high)}", colour))
            parts.append(f'<circle cx="{left}" cy="{top}" r="3.5" fill="{colour}"/>')
        parts.append(text(x(last) + 10, TOP + 12 + 20 * index, name, colour=colour))
    frame = f'width="{WIDTH}" height="{HEIGHT}" font-family="sans-serif" font-size="13"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>\n{"\n".join(parts)}\n</svg>\n'
