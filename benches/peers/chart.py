#!/usr/bin/env python3
"""Draws the comparison's CSV, from standard input, as an SVG on standard output."""

import csv
import math
import sys

LEFT: int = 160
RATIOS: tuple[float, ...] = tuple(2.0**power for power in range(-3, 9))
ROW: int = 20
PIXELS_A_DOUBLING: int = 54


def position(ratio: float) -> float:
    return LEFT + PIXELS_A_DOUBLING * math.log2(ratio / RATIOS[0])


def draw(rows: list[dict[str, str]]) -> list[str]:
    bottom: int = 40 + ROW * len(rows)
    parts: list[str] = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="840" height="{bottom + 28}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LEFT}" y="22" font-size="14">Our speed, as a multiple of the fastest peer’s</text>',
    ]
    for ratio in RATIOS:
        x: float = position(ratio)
        parts.append(f'<path d="M{x:.0f} 34V{bottom}" stroke="#ddd"/>')
        label: str = f"{ratio:.0f}" if ratio >= 1 else f"1/{1 / ratio:.0f}"
        parts.append(f'<text x="{x:.0f}" y="{bottom + 16}" text-anchor="middle">{label}</text>')
    for index, row in enumerate(rows):
        y: int = 40 + ROW * index
        # The CSV's own ratio is rounded already.
        gain: float = float(row["peer_ns"]) / float(row["ours_ns"])
        start: float = position(1)
        end: float = position(gain)
        colour: str = "#2a6f97" if gain >= 1 else "#c8553d"
        parts += [
            f'<text x="{LEFT - 8}" y="{y + 11}" text-anchor="end">{row["workload"]}</text>',
            f'<path d="M{start:.0f} {y + 7}H{end:.0f}" stroke="{colour}" stroke-width="14"/>',
            f'<text x="{max(end, start) + 6:.0f}" y="{y + 11}">'
            f'{gain:.{2 if gain < 2 else 1}f} ({row["peer"].split()[0]})</text>',
        ]
    return parts + ["</svg>"]


if __name__ == "__main__":
    print("\n".join(draw(list(csv.DictReader(sys.stdin)))))
