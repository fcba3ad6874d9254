"""Finding runs of words that two texts share, whatever their case, spacing and punctuation."""

import functools
import re
from collections.abc import Iterator

# Chinese and Japanese have no spaces, so there a character stands for a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_WORD = re.compile(f"[{_UNSPACED}]|[^\\W_{_UNSPACED}]+")


def words(text: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(text)]


class Phrases:
    """The runs of `length` words in a text, less those that also occur in `unless`."""

    def __init__(self, text: str, length: int, unless: str = "") -> None:
        self._length = length
        self._runs = self._runs_of(text) - self._runs_of(unless)

    def _runs_of(self, text: str) -> set[tuple[str, ...]]:
        found = words(text)
        return set(zip(*(found[start:] for start in range(self._length)), strict=False))

    def spans(self, text: str, unless: str = "") -> Iterator[tuple[int, int]]:
        """Where the text has any of them. Runs that overlap are joined."""
        found = list(_WORD.finditer(text))
        # Most texts have no such run, and `unless` can be long.
        allowed = functools.cache(lambda: self._runs_of(unless))
        folded = [word[0].casefold() for word in found]
        start = end = 0
        for index in range(len(found) - self._length + 1):
            run = tuple(folded[index : index + self._length])
            if run not in self._runs or run in allowed():
                continue
            if end and found[index].start() > end:
                yield start, end
                end = 0
            start = start if end else found[index].start()
            end = found[index + self._length - 1].end()
        if end:
            yield start, end

    def first(self, text: str, unless: str = "") -> str | None:
        return next((text[start:end] for start, end in self.spans(text, unless)), None)
