"""The plot of bench/run."""

from collections.abc import Sequence
from html import escape

WIDTH, LEFT, TOP, ROW = 860, 430, 36, 26


def bar_plot(title: str, bars: Sequence[tuple[str, float]]) -> str:
    """An SVG image, in which the first bar stands out."""
    height = TOP + ROW * len(bars) + 8
    scale = (WIDTH - LEFT - 50) / max(value for _, value in bars)
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" font-family="sans-serif">',
        f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>',
        f'<text x="8" y="20" font-size="14" font-weight="bold">{escape(title)}</text>',
    ]
    for number, (label, value) in enumerate(bars):
        top, length, colour = TOP + ROW * number, value * scale, "#8a94a3" if number else "#2563b0"
        lines += [
            f'<text x="{LEFT - 8}" y="{top + 14}" font-size="12" text-anchor="end">{escape(label)}</text>',
            f'<rect x="{LEFT}" y="{top}" width="{length:.1f}" height="19" fill="{colour}"/>',
            f'<text x="{LEFT + length + 6:.1f}" y="{top + 14}" font-size="12">{value:.1f}</text>',
        ]
    return "\n".join([*lines, "</svg>\n"])
