"""The four plots: strips of dots, intervals, lines across conditions, and a draft's windows."""

import math
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from markupsafe import Markup

from samehand.report.html.canvas import WIDTH, Canvas, Link, own_settings
from samehand.report.plain import number

_TICKS = (0, 2, 4, 6, 8, 10)
_LANE, _MOST_LANES = 6.5, 9  # dots that would overlap stand side by side, in lanes
_NONE = -1.2  # where a missing verdict stands: off the scale, below 0
_CROWD = 40  # more dots than this are drawn smaller, and see-through
_BIN = 0.22  # about a dot's width, on the scale of scores


class Dot(NamedTuple):
    passage: str
    score: float | None
    link: Link


class Group(NamedTuple):
    """One judge's marks in one arm."""

    label: str
    own: bool  # the author's own prose
    mean: float | None
    dots: Sequence[Dot]


class Interval(NamedTuple):
    title: str
    verdict: str
    gloss: str
    figures: str
    middle: float | None
    bounds: Sequence[float] | None
    solid: bool


class Series(NamedTuple):
    groups: Sequence[Group | None]  # one for each column
    own: bool
    paired: bool = False  # the columns hold the same passages


def _fitted(text: str, most: int) -> str:
    """Cut to `most` columns. The table beside each plot has every name in full."""
    used = 0
    for at, character in enumerate(text):
        used += 1 + (unicodedata.east_asian_width(character) in "WF")
        if used > most:
            return f"{text[: at - 1]}…"
    return text


def _kind(own: bool) -> str:
    return "own" if own else "other"


def _stacks(dots: Iterable[Dot]) -> list[list[Dot]]:
    """Dots of about one score, from the lowest. The missing ones come last."""
    ordered = sorted(dots, key=lambda dot: math.inf if dot.score is None else dot.score)
    bins = groupby(ordered, lambda dot: None if dot.score is None else round(dot.score / _BIN))
    return [list(stack) for _, stack in bins]


def _spread(stacks: list[list[Dot]], lane: float, room: float) -> list[tuple[Dot, float]]:
    """Each dot's offset across the scale. Its place along the scale is never moved."""
    step = min(lane, room / max([1, *map(len, stacks)]))  # one step, so a stack's size is its count
    return [
        (dot, (at - (len(stack) - 1) / 2) * step)
        for stack in stacks
        for at, dot in enumerate(stack)
    ]


def _draw(canvas: Canvas, placed: Sequence[tuple[Dot, float, float]], own: bool) -> None:
    for kind, lost in ((_kind(own), False), ("missing", True)):
        mine = [each for each in placed if (each[0].score is None) == lost]
        links, crowded = [dot.link for dot, _, _ in mine], len(mine) > _CROWD
        canvas.dots([(x, y) for _, x, y in mine], kind, links, 4.5 if crowded else 6.5, crowded)


def _rooms(groups: Iterable[Group]) -> dict[str, float]:
    lanes: dict[str, int] = {}
    for group in groups:
        lanes[group.label] = max(lanes.get(group.label, 2), *map(len, _stacks(group.dots)))
    return {label: _LANE * min(most, _MOST_LANES) + 6 for label, most in lanes.items()}


def strips(figures: Sequence[tuple[str, Sequence[Group]]]) -> list[Markup]:
    """Each figure's label and rows. An arm is as tall in all, so that they line up."""
    rooms = _rooms(group for _, groups in figures for group in groups)
    return [_strips(*figure, [rooms[group.label] for group in figure[1]]) for figure in figures]


@own_settings()
def _strips(label: str, groups: Sequence[Group], rooms: Sequence[float]) -> Markup:
    any_missing = any(dot.score is None for group in groups for dot in group.dots)
    right, height = 11.2 if any_missing else 10, sum(rooms) + 26 * len(groups) + 22
    canvas = Canvas(height, (8, 0, 14 if any_missing else 8, 0), (0, right), (height, 0))
    top = 0.0
    for group, room in zip(groups, rooms, strict=True):
        scored = sum(dot.score is not None for dot in group.dots)
        count = f"{scored:,}" if scored == len(group.dots) else f"{scored:,} of {len(group.dots):,}"
        canvas.text(0, top + 17, _fitted(group.label, 32), "name")
        canvas.text(right, top + 17, f"{number(group.mean)} · n {count}", "note", "right")
        top += 23
        middle = top + room / 2
        canvas.lines([[(0, middle), (10, middle)], *_uprights(_TICKS, middle, 3)], "grid")
        canvas.lines(_uprights([5], middle, room / 2), "centre")
        placed = _spread(_stacks(group.dots), _LANE, room - 6)
        at = [(d, right if d.score is None else d.score, middle + off) for d, off in placed]
        _draw(canvas, at, group.own)
        if group.mean is not None:
            canvas.lines(_uprights([group.mean], middle, room / 2 + 1), "mean")
        top += room + 3
    for tick in _TICKS:
        canvas.text(tick, top + 15, str(tick), "note", "center")
    if any_missing:
        canvas.text(right, top + 15, "none", "note", "center")
    return canvas.svg(label)


def _uprights(xs: Iterable[float], y: float, reach: float) -> list[list[tuple[float, float]]]:
    return [[(x, y - reach), (x, y + reach)] for x in xs]


def reach_of(gaps: Iterable[float], bounds: Iterable[float]) -> int:
    """Half the width of a scale of gaps. A very wide interval runs off it, to spare the rest."""
    widest = max([2, *map(abs, gaps), *(min(abs(bound), 10) for bound in bounds)])
    return 2 * math.ceil(widest / 2)


@own_settings()
def intervals(label: str, rows: Sequence[Interval], scale: tuple[int, int]) -> Markup:
    (low, high), height = scale, 56 * len(rows) + 20
    centre = (low + high) / 2
    ticks = [low + (high - low) * step / 4 for step in range(5)] if low else list(_TICKS)
    canvas = Canvas(height, (10, 0, 10, 0), scale, (height, 0))
    for at, row in enumerate(rows):
        top, y = 56 * at, 56 * at + 44
        canvas.text(low, top + 15, _fitted(row.title, 48 - len(row.verdict)), "name")
        canvas.text(high, top + 15, row.verdict, "name" if row.solid else "note", "right")
        canvas.text(low, top + 30, _fitted(row.gloss, 56 - len(row.figures)), "note")
        canvas.text(high, top + 30, row.figures, "note", "right")
        canvas.lines([[(low, y), (high, y)], *_uprights(ticks, y, 3)], "grid")
        canvas.lines(_uprights([centre], y, 9), "zero" if low else "centre")
        if row.bounds:
            ends = [(min(high, max(low, bound)), y) for bound in row.bounds]
            canvas.lines([ends], f"interval {'own' if row.solid else 'quiet'}")
        if row.middle is not None:
            canvas.dots([(row.middle, y)], _kind(row.solid), size=8.5)
    for tick in ticks:
        words = f"{tick:+g}".replace("-", "−") if low and tick else f"{tick:g}"
        canvas.text(tick, height - 5, words, "note", "center")
    return canvas.svg(label)


def _upright_scale(height: float, xlim: tuple[float, float], lost: bool) -> Canvas:
    canvas = Canvas(height, (34, 8, 4, 38), xlim, (_NONE if lost else 0, 10))
    margin = xlim[0] - (xlim[1] - xlim[0]) * 6 / WIDTH
    canvas.lines([[(x, tick) for x in xlim] for tick in _TICKS], "grid")
    canvas.lines([[(x, 5) for x in xlim]], "centre")
    for y, words in [*((tick, str(tick)) for tick in _TICKS), *([(_NONE, "none")] * lost)]:
        canvas.text(margin, y, words, "note level", "right")
    return canvas


@own_settings()
def lines(label: str, columns: Sequence[str], series: Sequence[Series]) -> Markup:
    """A column's title may have two lines."""
    groups = [group for each in series for group in each.groups if group]
    lost = any(dot.score is None for group in groups for dot in group.dots)
    canvas = _upright_scale(270, (-0.5, len(columns) - 0.5), lost)
    for x, title in enumerate(columns):
        for row, words in enumerate(title.split("\n")):
            y = (_NONE if lost else 0) - (0.85 + 0.65 * row) * (1.12 if lost else 1)
            canvas.text(x, y, _fitted(words, 52 // len(columns)), "note" if row else "", "center")
    shared = any(sum(bool(s.groups[x]) for s in series) > 1 for x in range(len(columns)))
    for each in series:
        shift = (-0.17 if each.own else 0.17) * shared
        _series(canvas, each, shift, _LANE * len(columns) / 322, 0.3 if shared else 0.5)
    return canvas.svg(label)


def _series(canvas: Canvas, series: Series, shift: float, lane: float, room: float) -> None:
    groups = [(x + shift, group) for x, group in enumerate(series.groups) if group]
    columns = [
        [
            (dot, x + offset, _NONE if dot.score is None else dot.score)
            for dot, offset in _spread(_stacks(group.dots), lane, room)
        ]
        for x, group in groups
    ]
    if series.paired:
        at = [{d.passage: (x, y) for d, x, y in each if d.score is not None} for each in columns]
        pairs = [[left[p], right[p]] for left, right in pairwise(at) for p in left if p in right]
        canvas.lines(pairs, f"pair {_kind(series.own)}" + " crowded" * (len(pairs) > 3 * _CROWD))
    for placed in columns:
        _draw(canvas, placed, series.own)
    means = [None if group.mean is None else (x, group.mean) for x, group in groups]
    canvas.lines([[a, b] for a, b in pairwise(means) if a and b], f"trend {_kind(series.own)}")


@own_settings()
def windows(label: str, dots: Sequence[Dot], band: float | None) -> Markup:
    lost, xlim = any(dot.score is None for dot in dots), (-0.5, len(dots) - 0.5)
    canvas = _upright_scale(190, xlim, lost)
    if band is not None:
        canvas.lines([[(x, band) for x in xlim]], "band")
        canvas.text(xlim[1], band + 0.3, f"band {band:.2f}", "name", "right")
    placed = [(dot, x, _NONE if dot.score is None else dot.score) for x, dot in enumerate(dots)]
    steps = [[a[1:], b[1:]] for a, b in pairwise(placed) if None not in (a[0].score, b[0].score)]
    canvas.lines(steps, "pair own")
    _draw(canvas, placed, True)
    below = -2.9 if lost else -1.4
    canvas.text(xlim[0], below, "start", "note")
    canvas.text(xlim[1], below, "end", "note", "right")
    return canvas.svg(label)
