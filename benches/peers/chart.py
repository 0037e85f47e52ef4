#!/usr/bin/env python3
"""Draws the comparison's CSV, from standard input, as an SVG on standard output."""

import csv
import math
import sys

LEFT: int = 150
ROW: int = 20
PIXELS_A_DOUBLING: int = 105


def position(ratio: float) -> float:
    return LEFT + PIXELS_A_DOUBLING * math.log2(ratio)


def draw(rows: list[dict[str, str]]) -> list[str]:
    bottom: int = 40 + ROW * len(rows)
    parts: list[str] = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="800" height="{bottom + 28}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LEFT}" y="22" font-size="14">Times faster than the fastest peer</text>',
    ]
    for ratio in (1, 2, 4, 8, 16, 32):
        x: float = position(ratio)
        parts.append(f'<path d="M{x:.0f} 34V{bottom}" stroke="#ddd"/>')
        parts.append(f'<text x="{x:.0f}" y="{bottom + 16}" text-anchor="middle">{ratio}</text>')
    for index, row in enumerate(rows):
        y: int = 40 + ROW * index
        # The CSV's own ratio is rounded already.
        gain: float = float(row["peer_ns"]) / float(row["ours_ns"])
        end: float = position(gain)
        parts += [
            f'<text x="{LEFT - 8}" y="{y + 11}" text-anchor="end">{row["workload"]}</text>',
            f'<path d="M{LEFT} {y + 7}H{end:.0f}" stroke="#2a6f97" stroke-width="14"/>',
            f'<text x="{max(end, LEFT) + 6:.0f}" y="{y + 11}">'
            f'{gain:.{2 if gain < 2 else 1}f} ({row["peer"].split()[0]})</text>',
        ]
    return parts + ["</svg>"]


if __name__ == "__main__":
    print("\n".join(draw(list(csv.DictReader(sys.stdin)))))
