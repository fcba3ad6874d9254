"""Fit the weights that turn scores into likelihood ratios, on the trials of all languages."""

import numpy as np
from folds import OTHER_KIND, OWN, SAME_KIND, kind_of
from scipy.special import expit

from samehand.judges.offline import evidence

# For each voice: how many trials of each relation, and what they weigh together.
_TRIALS = {OWN: (10, 1.0), SAME_KIND: (20, 0.9), OTHER_KIND: (5, 0.1)}
# How much the trials of the other languages count beside a language's own.
_BORROWED = 0.3
# What the trials of strange voices weigh, beside the others.
_STRANGE_SHARE = 0.3
# The judge abstains on this share of the voices of known kinds, at most.
_ABSTAINING, _LEAST_STRANGE = 0.01, 0.97
_RIDGE = 3e-4


def logistic(terms, same, weights, ridge=_RIDGE):
    """Base-10 weights, with the two classes given equal weight in all."""
    weights = weights / np.where(same, weights[same].sum(), weights[~same].sum()) / 2
    found = np.zeros(terms.shape[1])
    for _ in range(25):
        chance = expit(terms @ found.astype(terms.dtype))
        weighted = terms * np.sqrt(weights * chance * (1 - chance), dtype=np.float32)[:, None]
        curvature = weighted.T @ weighted
        slope = (weights * (chance - same)).astype(np.float32) @ terms + ridge * found
        step = np.linalg.solve(curvature + ridge * np.eye(len(found)), slope)
        found -= step
        if np.abs(step).max() < 1e-2:
            break
    return (found / np.log(10)).astype(np.float32)


def draw_trials(table, fold):
    """Voices, columns and weights. A register with many authors does not drown the others."""
    rng = np.random.default_rng(0)
    kinds = [kind_of(table.authors[number]) for number in fold.author]
    drawn = []
    for voice, relations in enumerate(fold.relation):
        if {OWN, SAME_KIND} <= set(relations.tolist()):
            for relation, (most, weight) in _TRIALS.items():
                columns = rng.permutation(np.flatnonzero(relations == relation))[:most]
                share = weight / max(len(columns), 1) / np.sqrt(kinds.count(kinds[voice]))
                drawn += [(voice, column, share) for column in columns]
    voices, columns, weights = np.array(drawn).T
    return voices.astype(int), columns.astype(int), weights


def calibrate_hand(languages):
    """`languages` maps each language to its table, folds and strange folds."""
    parts = []
    for lang, (table, *both) in languages.items():
        for strange, folds in enumerate(both):
            for fold in folds:
                *pairs, weights = draw_trials(table, fold)
                measured = (each[*pairs] for each in (fold.scores, fold.conditions, fold.relation))
                parts.append((*measured, weights, *np.broadcast_arrays(lang, strange, weights)[:2]))
    scores, conditions, relation, weights, langs, strange = map(
        np.concatenate, zip(*parts, strict=True)
    )
    strange = strange.astype(bool)
    weights[strange] *= _STRANGE_SHARE * weights[~strange].sum() / weights[strange].sum()
    shared = {"condition_range": np.percentile(conditions, (0.2, 50, 99.8), axis=0).astype("f")}
    described = evidence.standardised(conditions[::5, :-1], shared)
    described = np.hstack([np.ones_like(described[:, :1]), described])
    shared["strangeness_weights"] = logistic(described, strange[::5], weights[::5])
    terms = evidence.hand_terms(scores, conditions, shared)
    # The penalty should be alike for all terms, whatever their units.
    sizes = np.sqrt((terms**2).mean(axis=0))
    terms /= sizes
    fitted = {}
    for lang, (_, folds, _) in languages.items():
        own = weights * np.where(langs == lang, 1, _BORROWED)
        voices = np.concatenate([fold.conditions[:, 0, :-1] for fold in folds])
        most_strange = np.quantile(evidence.strangeness(voices, shared), 1 - _ABSTAINING)
        familiar = max(most_strange, _LEAST_STRANGE), 1.5 * voices[:, -1].min()
        fitted[lang] = {
            **shared,
            "hand_weights": logistic(terms, relation == OWN, own) / sizes,
            "familiar": np.array(familiar, dtype=np.float32),
        }
    return fitted


def fold_llrs(fold, arrays):
    return np.stack(
        [
            evidence.hand_terms(scores, conditions, arrays) @ arrays["hand_weights"]
            for scores, conditions in zip(fold.scores, fold.conditions, strict=True)
        ]
    )
