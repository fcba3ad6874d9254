"""From points to likelihood ratios. Results have a row per voice and a column per passage."""

from typing import NamedTuple

import numpy as np

from samehand.judges.offline.features import Floats
from samehand.judges.offline.space import Points, products, squares
from samehand.judges.offline.weights import Arrays

# Scores are normalised against this share of the background authors: the nearest.
_NEIGHBOURS = 0.2
_MOST_PASSAGES = 40
_DESCRIPTORS = 10
# The conditions that weigh the scores. The others serve only to tell how strange a voice is.
_WEIGHING = [0, 1, 2, 3, 4, 5, _DESCRIPTORS]
# An impostor whom the judge already rejects this firmly says nothing about the voice's own kind.
FAR = -2.0
# Another writer of the same kind seldom averages more than this.
_USUAL_LEVEL = -0.5


class Voices(NamedTuple):
    mean: Points
    passages: Floats
    one_work: Floats

    @property
    def tightness(self) -> Floats:
        """The mean cosine between two of a voice's passages."""
        pairs: Floats = self.passages * squares(self.mean) - 1
        return pairs / np.maximum(self.passages - 1, 1)

    @property
    def square(self) -> Floats:
        """The mean's squared length, as if it had no more passages than any voice fitted on."""
        lacking = (1 / _MOST_PASSAGES - 1 / self.passages).clip(min=0)
        square: Floats = squares(self.mean) + (1 - self.tightness).clip(min=0) * lacking
        return square


def measure(voices: Voices, passages: Points, arrays: Arrays) -> tuple[Floats, Floats]:
    """Scores of likeness, and the conditions that say how much each score is worth."""
    norms = np.sqrt(voices.square)[:, None]
    cohort, manner = voices.mean.cohort / norms, _unit(voices.mean.manner)
    own_manner, manners = _unit(passages.manner), arrays["cohort_manner"].T
    runs = products(voices.mean, passages) / norms
    scores = [
        *_normalised(runs, cohort, passages.cohort),
        *_normalised(manner @ own_manner.T, manner @ manners, own_manner @ manners),
        # Beside how well the voice's own passages match each other.
        (runs * norms - voices.tightness[:, None]) / (voices.tightness[:, None].clip(min=0) + 0.05),
        _unit(_centred(cohort)) @ _unit(_centred(passages.cohort)).T,
    ]
    conditions = np.broadcast_to(describe(voices, arrays)[:, None], (*runs.shape, _DESCRIPTORS))
    sizes = np.broadcast_to(passages.about[:, :1], (*runs.shape, 1))
    return np.stack(scores, axis=-1), np.concatenate([conditions, sizes], axis=-1)


def describe(voices: Voices, arrays: Arrays) -> Floats:
    """How much of a voice there is, how steady it is, and how near the background comes to it."""
    whole = voices.square
    cohort = voices.mean.cohort / np.sqrt(whole)[:, None]
    manners = _unit(voices.mean.manner) @ arrays["cohort_manner"].T
    descriptors = [
        voices.passages**-0.5,
        voices.one_work,
        np.log(voices.tightness.clip(min=0) + 0.02),
        *_nearest(cohort),
        _nearest(manners)[0],
        np.sort(cohort, axis=1)[:, -3:].mean(axis=1),
        np.log((voices.mean.shared**2).sum(axis=1) / whole + 1e-6),
        np.log(np.linalg.norm(voices.mean.manner, axis=1) + 1e-6),
        voices.mean.about[:, 1] - arrays["usually_listed"],
    ]
    return np.stack(descriptors, axis=1)


def standardised(conditions: Floats, arrays: Arrays) -> Floats:
    """Conditions stay within the range that was fitted on."""
    low, middle, high = arrays["condition_range"][:, : conditions.shape[-1]]
    within: Floats = (conditions.clip(low, high) - middle) / (high - low)
    return within


def strangeness(conditions: Floats, arrays: Arrays) -> Floats:
    """The chance, from even odds, that the background has no writer of this voice's kind."""
    weights = arrays["strangeness_weights"]
    odds = standardised(conditions[..., :_DESCRIPTORS], arrays) @ weights[1:] + weights[0]
    chance: Floats = 1 / (1 + 10**-odds)
    return chance


def hand_terms(scores: Floats, conditions: Floats, arrays: Arrays) -> Floats:
    """Each score times each condition: once for a voice of a known kind, once for a strange one."""
    ones, strange = np.ones_like(scores[..., :1]), strangeness(conditions, arrays)[..., None]
    known = np.concatenate([ones, standardised(conditions, arrays)[..., _WEIGHING]], axis=-1)
    right = np.concatenate([known * (1 - strange), known * strange], axis=-1)
    left = np.concatenate([ones, scores], axis=-1)
    terms: Floats = left[..., :, None] * right[..., None, :]
    return terms.reshape(*scores.shape[:-1], -1)


def hand_llrs(voices: Voices, passages: Points, arrays: Arrays) -> Floats:
    """The author against another writer of the same kind."""
    llrs: Floats = hand_terms(*measure(voices, passages, arrays), arrays) @ arrays["hand_weights"]
    return llrs


def is_strange(voices: Voices, arrays: Arrays) -> bool:
    """True where a voice is stranger, or has fewer listed runs, than nearly all that were tried."""
    described = describe(voices, arrays)
    most_strange, least_listed = arrays["familiar"]
    return bool(strangeness(described, arrays)[0] > most_strange or described[0, -1] < least_listed)


def against_impostors(llrs: Floats, levels: Floats, as_theirs: Floats) -> Floats:
    """One voice's ratios, in the light of the user's impostors. They never rise.

    `levels` has each impostor's mean ratio as the author, and `as_theirs` a row of ratios for
    each. Impostors who score too well show that the judge is too generous to this kind of writer.
    The other hand is then taken to be one of them half of the time.
    """
    near = levels[levels > FAR]
    excess = max(0.0, float((near - _USUAL_LEVEL).sum())) / (len(near) + 0.5)
    rivals = np.log10(0.5 + 0.5 * (10 ** (as_theirs - excess).clip(max=30)).mean(axis=0))
    lowered: Floats = llrs - excess - rivals.clip(min=0)
    return lowered


def imitation_terms(of_voice: Floats, of_passages: Floats) -> Floats:
    """How far each passage lies towards the mimics, beside how far the voice itself does."""
    ones = np.ones_like(of_passages[:, :1])
    return np.hstack([ones, of_passages, ones * of_voice])


def against_either(against_writer: Floats, against_mimic: Floats) -> Floats:
    """The ratio when the other hand is as likely to be a mimic as another writer."""
    ten = np.log(10)
    llrs: Floats = (np.log(2) - np.logaddexp(-ten * against_writer, -ten * against_mimic)) / ten
    return llrs


def _normalised(scores: Floats, of_voices: Floats, of_passages: Floats) -> list[Floats]:
    (voice_mean, voice_spread), (mean, spread) = _nearest(of_voices), _nearest(of_passages)
    return [
        scores,
        (scores - voice_mean[:, None]) / voice_spread[:, None],
        (scores - mean) / spread,
        np.broadcast_to(mean, scores.shape),
    ]


def _nearest(cosines: Floats) -> tuple[Floats, Floats]:
    nearest = np.sort(cosines, axis=1)[:, -round(_NEIGHBOURS * cosines.shape[1]) :]
    # The spread of so few is noisy, so it is drawn towards the spread of all.
    return nearest.mean(axis=1), (nearest.std(axis=1) + cosines.std(axis=1)) / 2 + 1e-6


def _centred(rows: Floats) -> Floats:
    centred: Floats = rows - rows.mean(axis=1, keepdims=True)
    return centred


def _unit(rows: Floats) -> Floats:
    unit: Floats = rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-9)
    return unit
