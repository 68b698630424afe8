"""Draws distance from the optimum against time as SVG, on two logarithmic axes."""

import math
from collections.abc import Iterator

Curve = list[tuple[float, float]]

WIDTH, HEIGHT = 720, 400
LEFT, RIGHT, TOP, BOTTOM = 70, 530, 20, 345
COLOURS = ["#0072b2", "#009e73", "#d55e00", "#555555"]  # apart under colour blindness too
EARLIEST_SECONDS = 0.01


class Axis:
    """Whole decades that hold the values, laid between two coordinates."""

    def __init__(self, values: list[float], start: float, end: float) -> None:
        self.low = math.floor(math.log10(min(values)))
        self.high = math.floor(math.log10(max(values))) + 1
        self.start, self.end = start, end

    def place(self, value: float) -> float:
        share = (math.log10(value) - self.low) / (self.high - self.low)
        return round(self.start + share * (self.end - self.start), 1)

    def ticks(self) -> list[float]:
        return [10.0**power for power in range(self.low, self.high + 1)]


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:g}" y="{y:g}" {attributes}>{words}</text>'


def frame(across: Axis, up: Axis, goal: float) -> Iterator[str]:
    centred = 'text-anchor="middle"'
    yield f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>'
    for tick in across.ticks():
        yield f'<path d="M{across.place(tick)} {TOP}V{BOTTOM}" stroke="#ddd"/>'
        yield text(across.place(tick), BOTTOM + 18, f"{tick:g}", centred)
    for tick in up.ticks():
        yield f'<path d="M{LEFT} {up.place(tick)}H{RIGHT}" stroke="#ddd"/>'
        yield text(LEFT - 6, up.place(tick) + 4, f"{tick:g}", 'text-anchor="end"')
    yield f'<path d="M{LEFT} {up.place(goal)}H{RIGHT}" stroke="#555" stroke-dasharray="4 4"/>'
    yield text((LEFT + RIGHT) / 2, HEIGHT - 14, "Seconds", centred)
    turned = f'{centred} transform="rotate(-90)"'
    yield text(-(TOP + BOTTOM) / 2, 20, "Best score, % above the optimum", turned)


def draw(curves: dict[str, Curve], goal: float) -> str:
    """Each curve is seconds and per cent above the optimum. A dashed line marks the goal."""
    shown = {
        name: [(t, max(y, goal / 10)) for t, y in curve if t >= EARLIEST_SECONDS]
        for name, curve in curves.items()
    }
    points = [point for curve in shown.values() for point in curve]
    across = Axis([t for t, _ in points], LEFT, RIGHT)
    up = Axis([goal, *(y for _, y in points)], BOTTOM, TOP)
    parts = list(frame(across, up, goal))
    for row, (name, curve) in enumerate(shown.items()):
        colour, level = COLOURS[row % len(COLOURS)], TOP + 10 + 22 * row
        places = [(across.place(t), up.place(y)) for t, y in curve]
        line = " ".join(f"{x},{y}" for x, y in places)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
        for x, y in [*places[-1:], (RIGHT + 18, level)]:
            parts.append(f'<circle cx="{x}" cy="{y}" r="4" fill="{colour}"/>')
        parts.append(text(RIGHT + 28, level + 4, name))
    opening = (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" '
        'font-family="sans-serif" font-size="13">\n<title>Score against time on side15</title>'
    )
    return "\n".join([opening, *parts, "</svg>\n"])
