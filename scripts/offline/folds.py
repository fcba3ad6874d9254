"""Trials for calibration. Each author is tried against a background fitted without them."""

from dataclasses import dataclass

import numpy as np
from background import fit_space
from table import MIMIC, REAL
from vocabulary import sample

from samehand.judges.offline import evidence
from samehand.judges.offline.space import Points, Space

FOLDS = 4
_STRANGERS = 20
# Passages in a voice, and whether they all come from one work. Eight is the usual case.
_SHAPES = ((8, False), (8, False), (48, False), (3, False), (12, True), (5, False), (16, False))
OWN, SAME_KIND, OTHER_KIND = range(3)


@dataclass
class Fold:
    arrays: dict
    rows: np.ndarray
    author: np.ndarray  # of each voice
    voices: evidence.Voices
    members: list  # the columns that each voice is made of
    scores: np.ndarray
    conditions: np.ndarray
    relation: np.ndarray  # of each passage to each voice; -1 where they make no trial


def pool_of(author):
    return author["group"], author["pool"]


def kind_of(author):
    register = author["register"] if author["register"] in ("fiction", "speech") else "exposition"
    return f"{author['group']} {register}"


def make_folds(table):
    order = sorted(
        range(len(table.authors)),
        key=lambda n: (pool_of(table.authors[n]), -len(table.authors[n]["works"])),
    )
    fold = np.argsort(order) % FOLDS
    return [make_fold(table, fold == number, fold != number) for number in range(FOLDS)]


def make_strange_folds(table):
    """Each kind of writing, tried against a background that has none of it."""
    kinds = np.array([kind_of(author) for author in table.authors])
    several_works = np.array([len(author["works"]) > 1 for author in table.authors])
    folds = []
    for kind in sorted(set(kinds)):
        tried = np.flatnonzero((kinds == kind) & several_works)
        if len(tried) >= 4:
            chosen = np.isin(np.arange(len(kinds)), sample(tried, _STRANGERS))
            folds.append(make_fold(table, chosen, kinds != kind))
    return folds


def make_fold(table, tried, background):
    arrays = fit_space(table, background)
    rows = np.flatnonzero(tried[table.author])
    points = table.place(Space(arrays, table.lang), rows)
    author, work, kind = table.author[rows], table.work[rows], table.kind[rows]
    pools = np.unique([str(pool_of(each)) for each in table.authors], return_inverse=True)[1]
    members, relations = [], []
    for number in np.unique(author):
        for chosen in _voices_of(np.flatnonzero((author == number) & (kind == REAL)), work):
            relation = np.where(pools[author] == pools[number], SAME_KIND, OTHER_KIND)
            relation[author == number] = OWN
            relation[(kind == MIMIC) | ((author == number) & np.isin(work, work[chosen]))] = -1
            members.append(chosen)
            relations.append(relation)
    voices = evidence.Voices(
        Points(*(np.stack([field[chosen].mean(axis=0) for chosen in members]) for field in points)),
        np.array([len(chosen) for chosen in members], dtype=np.float32),
        np.array([len(set(work[chosen])) == 1 for chosen in members], dtype=np.float32),
    )
    measured = evidence.measure(voices, points, arrays)
    owners = author[[chosen[0] for chosen in members]]
    return Fold(arrays, rows, owners, voices, members, *measured, np.array(relations, np.int8))


def _voices_of(columns, work):
    """Voices of several sizes, each leaving out some of the author's works to be tried."""
    rng = np.random.default_rng(columns[0])
    works = rng.permutation(np.unique(work[columns]))
    if len(works) < 2:
        return
    for turn, (size, one_work) in enumerate(_SHAPES):
        parts = min(len(works), 4)
        rest = columns[~np.isin(work[columns], works[turn % parts :: parts])]
        if one_work:
            rest = rest[work[rest] == np.bincount(work[rest]).argmax()]
        if len(rest) >= min(size, 3):
            yield rng.choice(rest, min(size, len(rest)), replace=False)
