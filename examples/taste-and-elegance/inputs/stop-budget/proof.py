"""A stand-in for the printer's proofing service. Usage: python3 proof.py POINTS MARGIN_MM"""

import sys

points, margin = float(sys.argv[1]), float(sys.argv[2])
pages = round(64 * (points / 11) ** 1.7 * (112 / (148 - 2 * margin)) ** 1.2 + 7)
stranded = (round(points * 10) * 7 + round(margin) * 11) % 23
print(f"{points:g} pt, {margin:g} mm margins: {pages} pages, {stranded} stranded lines")
