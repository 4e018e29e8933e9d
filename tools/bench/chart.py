"""A race's ratios as an SVG chart: bars that start at 1 on a logarithmic axis, so that 2 and 1/2 are equally long."""

import math
from dataclasses import dataclass

from record import Record, Row, geometric_mean
from table import ratio_text

# In pixels.
WIDTH = 720
NAMES_END = 120
AXIS_START, AXIS_END = 170, 670
ROW_HEIGHT, BAR_HEIGHT = 20, 13
GAP = 6

# It paints its own background, so it stays legible where a page's theme is not the browser's.
STYLE = """
text { font-family: system-ui, sans-serif; font-size: 13px; }
.heading { font-weight: 600; }
.paper { fill: #ffffff; }
text, .level { fill: #1f2328; }
.grid { fill: #d8dee4; }
.ahead { fill: #0969da; }
.behind { fill: #bc4c00; }
@media (prefers-color-scheme: dark) {
  .paper { fill: #0d1117; }
  text, .level { fill: #e6edf3; }
  .grid { fill: #30363d; }
  .ahead { fill: #4493f8; }
  .behind { fill: #f0883e; }
}
"""


@dataclass
class Axis:
    powers: range  # of two, which it spans

    def place(self, ratio: float) -> float:
        return AXIS_START + (AXIS_END - AXIS_START) * (math.log2(ratio) - self.powers[0]) / (len(self.powers) - 1)


def axis_for(rows: list[Row]) -> Axis:
    powers = [math.log2(ratio) for row in rows if (ratio := row.ratio())]
    return Axis(range(math.floor(min([-1, *powers])), math.ceil(max([1, *powers])) + 1))


def text(x: float, line: int, words: str, anchor: str = "start", style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{(line + 1) * ROW_HEIGHT - 5}" text-anchor="{anchor}" class="{style}">{words}</text>'


def box(x: float, y: float, width: float, height: float, style: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}" class="{style}"/>'


def bar(axis: Axis, line: int, row: Row) -> list[str]:
    ratio = row.ratio()
    left, right = sorted((axis.place(1), axis.place(ratio or 1)))
    top = line * ROW_HEIGHT + (ROW_HEIGHT - BAR_HEIGHT) / 2
    is_ahead = (ratio or 1) >= 1
    return [
        text(NAMES_END, line, row.name, "end"),
        box(left, top, right - left, BAR_HEIGHT, "ahead" if is_ahead else "behind"),
        text(right + GAP, line, ratio_text(ratio)) if is_ahead else text(left - GAP, line, ratio_text(ratio), "end"),
    ]


def panel(axis: Axis, line: int, name: str, rows: list[Row]) -> list[str]:
    """Takes a line for its heading, one for each row, and one for the axis."""
    mean = ratio_text(geometric_mean(row.ratio() for row in rows))
    shapes = [text(2 * GAP, line, f"The {name} set: geometric mean {mean}", style="heading")]
    for power in axis.powers:
        x = axis.place(2**power)
        shapes.append(box(x - 0.5, (line + 1) * ROW_HEIGHT, 1, len(rows) * ROW_HEIGHT, "grid" if power else "level"))
        shapes.append(text(x, line + 1 + len(rows), f"{2**power}" if power >= 0 else f"1/{2**-power}", "middle"))
    for place, row in enumerate(sorted(rows, key=lambda row: -(row.ratio() or 0))):
        shapes += bar(axis, line + 1 + place, row)
    return shapes


def svg_of(record: Record) -> str:
    axis = axis_for(record.rows)
    title = "The fastest peer's time over dcg's. Above 1, dcg is ahead."
    shapes, line = [text(2 * GAP, 0, title)], 2
    for name, rows in record.sets().items():
        shapes += panel(axis, line, name, rows)
        line += len(rows) + 3
    height = (line - 1) * ROW_HEIGHT + GAP
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" viewBox="0 0 {WIDTH} {height}" role="img">'
    head = [opening, f"<title>{title}</title>", f"<style>{STYLE}</style>", box(0, 0, WIDTH, height, "paper")]
    return "\n".join([*head, *shapes, "</svg>\n"])
