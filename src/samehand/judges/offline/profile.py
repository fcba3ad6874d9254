"""An author's voice, and how much a passage reads like it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from samehand.judges.offline import features, weights
from samehand.judges.offline.habits import Habit, VoiceHabits
from samehand.text import segments

__all__ = ["Assessment", "Habit", "Profile"]


@dataclass(frozen=True)
class Assessment:
    llr: float
    score: float
    cannot_tell: str | None


class Profile:
    def __init__(
        self,
        works: Sequence[str],
        lang: str,
        *,
        forensic: bool = False,
        impostors: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        self._lang = lang
        self._passages = [w[a:b] for w in works for a, b in segments.passages(w, lang)]
        total = np.sum([self._vector(passage) for passage in self._passages], axis=0)
        self._mean = total / np.linalg.norm(total)

    def assess(self, passages: Sequence[str]) -> list[Assessment]:
        slope, offset = weights.load(self._lang)[0]["calibration"]
        llrs = [float(slope * (self._vector(text) @ self._mean) + offset) for text in passages]
        return [Assessment(llr, 10 / (1 + 10 ** (-llr / 2)), None) for llr in llrs]

    def habits(self, text: str, most: int = 5) -> list[Habit]:
        return self._habits.compare(text, most)

    @cached_property
    def _habits(self) -> VoiceHabits:
        return VoiceHabits(self._passages, self._lang)

    def _vector(self, text: str) -> features.Floats:
        arrays, lexicon = weights.load(self._lang)
        counts = features.count(lexicon.mask(text), self._lang, arrays["keys"])
        vector = -arrays["centre"]
        vector[counts.columns] += counts.values
        vector *= arrays["scale"]
        unit: features.Floats = vector / np.linalg.norm(vector)
        return unit
