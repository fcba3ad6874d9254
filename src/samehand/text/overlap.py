"""Finding the runs of words that a text shares with an author's works."""

import re
import unicodedata
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import product
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from samehand.text import western
from samehand.text.characters import SOFT_HYPHEN, clean
from samehand.text.scripts import HAN, KANA, UNSPACED_ALPHABETS

_UNSPACED = f"{HAN}{KANA}{UNSPACED_ALPHABETS}"
_TOKEN = re.compile(rf"[{_UNSPACED}]|(?:[^\W_{_UNSPACED}]++[\u00ad\u200b\u0300-\u036f]*+)++")
_WESTERN_LETTERS = western.spacing_all_but(r"[^\W_]")
_MULTIPLIER = 0x9E3779B97F4A7C15
_LARGEST_SIEVE_BITS = 22
# A stock phrase stands in many places. Trying a few keeps the search linear.
_MOST_PLACES = 8


class Overlap(NamedTuple):
    """`text[start:end]` repeats `works[work][work_start:work_end]`."""

    work: str
    start: int
    end: int
    work_start: int
    work_end: int


class _Rule(NamedTuple):
    """In tokens: words, or characters where the script has no spaces."""

    seed: int  # An exact match of this length starts a run.
    least: int  # So many matching tokens make it a copy.
    gap: int  # A changed name may be this long.
    resume: int  # So many must match after it for the run to go on.


_BY_WORDS = _Rule(seed=6, least=12, gap=3, resume=3)
_BY_CHARACTERS = _Rule(seed=9, least=20, gap=4, resume=4)


@lru_cache(maxsize=1 << 15)
def _code(word: str) -> int:
    return crc32(unicodedata.normalize("NFKC", clean(word)).casefold().encode())


def _codes(text: str) -> Iterator[int]:
    data = None if SOFT_HYPHEN in text else western.as_bytes(text)
    if data is None:
        return map(_code, _TOKEN.findall(text))
    if (spaced := data.translate(_WESTERN_LETTERS)).isascii():
        return map(crc32, spaced.lower().split())
    return map(_code, western.words(data, _WESTERN_LETTERS))


@cache
def _weights(size: int) -> NDArray[np.uint64]:
    return np.array([pow(_MULTIPLIER, n, 2**64) for n in reversed(range(size))], dtype=np.uint64)


class _Tokens:
    """A code for each token that ignores case and typography, and its place in its text."""

    def __init__(self) -> None:
        self.codes, self.starts, self.ends = array("I"), array("I"), array("I")

    def add(self, text: str) -> None:
        for match in _TOKEN.finditer(text):
            self.codes.append(_code(match[0]))
            self.starts.append(match.start())
            self.ends.append(match.end())

    def seeds(self, size: int) -> NDArray[np.uint64]:
        """A hash of the `size` tokens from each position on."""
        if len(self.codes) < size:
            return np.zeros(0, dtype=np.uint64)
        return np.correlate(np.asarray(self.codes, dtype=np.uint64), _weights(size))


class _Run(NamedTuple):
    matched: int
    first: int
    last: int
    work_first: int
    work_last: int
    work: int


class OverlapIndex:
    def __init__(self, works: Mapping[str, str], lang: str) -> None:
        self._rule = _BY_CHARACTERS if lang in ("zh", "ja", "th") else _BY_WORDS
        self._names = list(works)
        self._tokens = _Tokens()
        self._bounds = [0]
        for text in works.values():
            self._tokens.add(text)
            self._bounds.append(len(self._tokens.codes))
        seeds = self._tokens.seeds(self._rule.seed)
        self._positions = np.argsort(seeds, kind="stable").astype(np.uint32)
        self._seeds = seeds[self._positions]
        # By a seed's last bits: whether any work may hold it. It spares most seeds the search.
        self._sieve = np.zeros(2 ** min(len(seeds).bit_length() + 4, _LARGEST_SIEVE_BITS), bool)
        self._sieve[self._last_bits(seeds)] = True

    def _last_bits(self, seeds: NDArray[np.uint64]) -> NDArray[np.int64]:
        return seeds.view(np.int64) & (len(self._sieve) - 1)

    def find(self, text: str) -> list[Overlap]:
        """The copied runs, in the text's order. A run that several works hold is given for each."""
        # Most texts copy nothing, so the tokens' places are worked out only if a run is found.
        tokens = _Tokens()
        tokens.codes.fromlist(list(_codes(text)))
        runs = sorted(self._runs(tokens), key=lambda run: (run.first, run.work))
        if runs:
            tokens = _Tokens()
            tokens.add(text)
        starts, ends = self._tokens.starts, self._tokens.ends
        return [
            Overlap(
                self._names[run.work],
                tokens.starts[run.first],
                tokens.ends[run.last],
                starts[run.work_first],
                ends[run.work_last],
            )
            for run in runs
        ]

    def _runs(self, tokens: _Tokens) -> Iterator[_Run]:
        seeds = tokens.seeds(self._rule.seed)
        likely = self._sieve[self._last_bits(seeds)].nonzero()[0]
        seeds = seeds[likely]
        lows, highs = self._seeds.searchsorted(seeds), self._seeds.searchsorted(seeds, "right")
        covered = [0] * len(self._names)  # For each work, the text's first token not yet in a run.
        for hit in (highs > lows).nonzero()[0]:
            at, low = int(likely[hit]), lows[hit]
            best: dict[int, _Run] = {}
            for place in self._positions[low : min(highs[hit], low + _MOST_PLACES)].tolist():
                work = bisect_right(self._bounds, place) - 1
                if at >= covered[work] and place + self._rule.seed <= self._bounds[work + 1]:
                    run = self._grow(tokens.codes, at, covered[work], place, work)
                    best[work] = max(run, best.get(work, run), key=lambda run: run.matched)
            for run in best.values():
                if run.matched >= self._rule.least:
                    covered[run.work] = run.last + 1
                    yield run

    def _grow(self, codes: Sequence[int], at: int, floor: int, place: int, work: int) -> _Run:
        low, high = self._bounds[work : work + 2]
        ahead, last, work_last = self._follow(codes, range(at, len(codes)), range(place, high))
        behind, first, work_first = self._follow(
            codes, range(at, floor - 1, -1), range(place, low - 1, -1)
        )
        return _Run(ahead + behind - 1, first, last, work_first, work_last, work)

    def _follow(self, codes: Sequence[int], ours: range, theirs: range) -> tuple[int, int, int]:
        """Walk both texts while they agree, over short changes: the matches and the last pair."""
        source, rule = self._tokens.codes, self._rule

        def agree(here: int, there: int, count: int) -> bool:
            return (
                here + count <= len(ours)
                and there + count <= len(theirs)
                and all(codes[ours[here + n]] == source[theirs[there + n]] for n in range(count))
            )

        skips = sorted(product(range(rule.gap + 1), repeat=2), key=sum)[1:]
        here = there = matched = 0
        while True:
            for one, other in zip(ours[here:], theirs[there:], strict=False):
                if codes[one] != source[other]:
                    break
                here, there, matched = here + 1, there + 1, matched + 1
            skip = next((s for s in skips if agree(here + s[0], there + s[1], rule.resume)), None)
            if skip is None:
                return matched, ours[here - 1], theirs[there - 1]
            here, there = here + skip[0], there + skip[1]


def copied_share(overlaps: Sequence[Overlap], text: str) -> float:
    """The share of the text's letters and digits that lie in any of the runs, from 0 to 1."""
    copied = reached = 0
    for start, end in sorted((overlap.start, overlap.end) for overlap in overlaps):
        copied += sum(map(str.isalnum, text[max(start, reached) : end]))
        reached = max(reached, end)
    return copied / sum(map(str.isalnum, text)) if copied else 0.0
