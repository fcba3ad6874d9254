"""Fit the direction in which mimics lie from their authors, and what distance along it means."""

from typing import NamedTuple

import numpy as np
from background import DIRECTIONS, duals, group_means, quantise
from calibration import logistic
from table import MIMIC, REAL

from samehand.judges.offline import evidence
from samehand.judges.offline.space import Space

_RHYTHM_RIDGE = 1.0
# There are few mimics in any one language, so each borrows from the others.
_BORROWED = 0.3


class Trials(NamedTuple):
    terms: np.ndarray
    real: np.ndarray
    weights: np.ndarray
    author: np.ndarray


class Directions:
    """One language's mimics in one space. Any author's mimics can be left out."""

    def __init__(self, table, arrays, foreign_gaps):
        self.table, self.arrays, self.space = table, arrays, Space(arrays, table.lang)
        self.basis = arrays["rows"][:DIRECTIONS] * arrays["row_steps"][:DIRECTIONS, None]
        self.rhythm_gaps, self.foreign_gaps = rhythm_gaps(table), foreign_gaps
        self.run_gaps = {
            author: signs @ table.place(self.space, rows).runs
            for author, rows, signs in _contrasts(table)
        }
        deviations = _deviations(table)
        self.spread = deviations.std(axis=0) + 1e-3
        self.within = np.cov((deviations / self.spread).T)

    def without(self, left_out):
        runs = np.mean([gap for n, gap in self.run_gaps.items() if n != left_out], axis=0)
        own = [gap for author, gap in self.rhythm_gaps.items() if author != left_out]
        shares = [1] * len(own) + [_BORROWED] * len(self.foreign_gaps)
        gap = np.average([*own, *self.foreign_gaps], axis=0, weights=shares)
        axis = np.linalg.solve(self.within + _RHYTHM_RIDGE * np.eye(len(gap)), gap)
        axis /= np.sqrt(axis @ self.within @ axis)
        axis *= self.arrays["measure_scale"][DIRECTIONS:] / self.spread
        row = duals(runs[None], self.basis, self.arrays["damping"])[0]
        return row, np.concatenate([np.zeros(DIRECTIONS), axis]).astype(np.float32)

    def arrays_without(self, left_out=None):
        row, axis = self.without(left_out)
        stored, steps = quantise(row[None])
        return {
            **self.arrays,
            "rows": np.vstack([self.arrays["rows"][:-1], stored]),
            "row_steps": np.append(self.arrays["row_steps"][:-1], steps).astype(np.float32),
            "imitation_axis": axis,
        }


def rhythm_gaps(table):
    """For each imitated author, the mimics' rhythm less their own, in within-author deviations."""
    spread = _deviations(table).std(axis=0) + 1e-3
    return {n: signs @ table.rhythm[rows] / spread for n, rows, signs in _contrasts(table)}


def foreign_gaps(languages, lang):
    """Chinese rhythm is measured in other units, so it neither lends nor borrows."""
    lenders = [] if lang == "zh" else [other for other in languages if other not in (lang, "zh")]
    return [gap for other in lenders for gap in rhythm_gaps(languages[other][0]).values()]


def fold_trials(table, fold, foreign):
    """Each author's own passages and mimics, along a direction found without those mimics."""
    directions = Directions(table, fold.arrays, foreign)
    whole = Space(directions.arrays_without(), table.lang)
    for author in np.unique(fold.author):
        voice = np.flatnonzero(fold.author == author)[0]
        mimics = np.flatnonzero((table.author == author) & (table.kind == MIMIC))
        own = fold.rows[(fold.relation[voice] == 0) & (table.kind[fold.rows] == REAL)][:12]
        space = Space(directions.arrays_without(author), table.lang) if len(mimics) else whole
        of_voice = table.place(space, fold.rows[fold.members[voice]]).imitation.mean(axis=0)
        rows = np.concatenate([own, mimics])
        terms = evidence.imitation_terms(of_voice, table.place(space, rows).imitation)
        real = table.kind[rows] == REAL
        weights = np.where(real, 1 / len(own), 1 / max(len(mimics), 1))
        yield Trials(terms, real, weights, np.full(len(rows), author))


def language_trials(languages):
    found = {}
    for lang, (table, folds, _) in languages.items():
        foreign = foreign_gaps(languages, lang)
        parts = [trials for fold in folds for trials in fold_trials(table, fold, foreign)]
        found[lang] = Trials(*map(np.concatenate, zip(*parts, strict=True)))
    return found


def calibrate_imitation(trials, lang):
    weighted = [
        each._replace(weights=each.weights * (1 if other == lang else _BORROWED))
        for other, each in trials.items()
    ]
    terms, real, weights, _ = map(np.concatenate, zip(*weighted, strict=True))
    sizes = np.sqrt((terms**2).mean(axis=0))
    return logistic(terms / sizes, real, weights, ridge=3e-3) / sizes


def _contrasts(table):
    for author in np.unique(table.author[table.kind == MIMIC]):
        rows = np.flatnonzero((table.author == author) & np.isin(table.kind, (REAL, MIMIC)))
        mimic = table.kind[rows] == MIMIC
        yield author, rows, np.where(mimic, 1 / mimic.sum(), -1 / (~mimic).sum()).astype("f")


def _deviations(table):
    rhythm, author = table.rhythm[table.kind == REAL], table.author[table.kind == REAL]
    return rhythm - group_means(rhythm, author)[0][np.unique(author, return_inverse=True)[1]]
