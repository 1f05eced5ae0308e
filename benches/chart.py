"""Draws times as bars in SVG, each step to a scale of its own."""

from html import escape

LABELS, BARS, BAR, GAP = 110, 420, 15, 30


def draw(steps: dict[str, dict[str, float]]) -> str:
    shapes, y = [], 0
    for step, times in steps.items():
        y += GAP
        shapes.append(f'<text x="10" y="{y - 7}" font-weight="bold">{escape(step)}</text>')
        for name, time in times.items():
            width = max(1, round(BARS * time / max(times.values())))
            colour = "#0b7285" if name.startswith("jmcp") else "#adb5bd"
            shapes.append(
                f'<text x="10" y="{y + 11}">{escape(name)}</text>'
                f'<rect x="{LABELS}" y="{y + 1}" width="{width}" height="{BAR - 3}" fill="{colour}"/>'
                f'<text x="{LABELS + width + 6}" y="{y + 11}">{time:,.0f} ms</text>'
            )
            y += BAR
    size = f'width="{LABELS + BARS + 80}" height="{y + 12}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="12">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])
