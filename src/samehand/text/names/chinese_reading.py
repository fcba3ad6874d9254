"""Chinese texts as the tagger reads them, and the strings that it takes for names."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from samehand.text.names import chinese_tagger
from samehand.text.names.chinese_forms import HAN, is_surname
from samehand.text.names.chinese_script import fold
from samehand.text.names.lexicon import word_set
from samehand.text.names.results import Kind

_KINDS: tuple[Kind, ...] = ("person", "place", "term")
_WRAP = re.compile(rf"(?<=[{HAN}])\r?\n(?=[{HAN}])")
_NAME = re.compile(rf"[阿老小][A-Z](?![A-Za-z])|[{HAN}]{{1,9}}")
LETTERED = re.compile("阿[A-Z](?![A-Za-z])")
_PRONOUN = re.compile("[他她](?!们)")


class Use(NamedTuple):
    start: int
    name: str
    # The tagger's belief that these characters are in a name, and that they are exactly one.
    inside: float
    exact: float


class Tagged:
    """All the texts as one, without the line breaks that may fall within a name."""

    def __init__(self, texts: Sequence[str]) -> None:
        whole = "\n\n".join(texts)
        kept = np.ones(len(whole), bool)
        for wrap in _WRAP.finditer(whole):
            kept[wrap.start() : wrap.end()] = False
        self.offsets = np.flatnonzero(kept)
        self.text = _WRAP.sub("", whole)
        self.folded = fold(self.text)
        self.shares, self.word_starts, self.proper = chinese_tagger.tag(self.folded)
        self.inside: list[float] = (1 - self.shares[:, 0]).tolist()
        self.first: list[float] = self.shares[:, 1::2].sum(axis=1).tolist()
        self.later: list[float] = [*self.shares[:, 2::2].sum(axis=1).tolist(), 0.0]

    def guesses(self) -> Iterator[tuple[int, str]]:
        yield from ((match.start(), match[0]) for match in LETTERED.finditer(self.text))
        for least in (0.15, 0.3, 0.6):
            marks = np.where(self.shares[:, 0] > 1 - least, ".", "i")
            marks[(marks == "i") & (np.array(self.first) > self.later[:-1])] = "b"
            for run in re.finditer("[bi]i*", "".join(marks)):
                for name in _NAME.finditer(self.folded, *run.span()):
                    start, end = _without_address(self.folded, *name.span())
                    # 亚马 is only most of a dictionary word, 亚马逊.
                    inner, opens = self.word_starts[start + 1 : end + 1], self.word_starts
                    if end - start > 1 and opens[start] and not inner.any() and opens[end + 1]:
                        end += self.folded[end] not in "人语文话"
                    yield start, self.text[start:end]

    def use(self, start: int, name: str) -> Use:
        end = start + len(name)
        exact = min(self.first[start], *self.later[start + 1 : end], 1 - self.later[end])
        return Use(start, name, sum(self.inside[start:end]) / len(name), exact)

    def uses(self, names: set[str]) -> dict[str, list[Use]]:
        lengths, characters = defaultdict(set), set(self.text)
        for name in filter(characters.issuperset, names):
            lengths[name[:2]].add(len(name))
        found = defaultdict(list)
        for start, pair in enumerate(map(str.__add__, self.text, self.text[1:])):
            if pair in lengths:
                for name in {self.text[start : start + length] for length in lengths[pair]} & names:
                    found[name].append(self.use(start, name))
        return found

    def cuts_a_word(self, use: Use) -> bool:
        return not (self.word_starts[use.start] and self.word_starts[use.start + len(use.name)])

    def is_ordinary_word(self, use: Use) -> bool:
        inner = self.word_starts[use.start + 1 : use.start + len(use.name)]
        return not (self.cuts_a_word(use) or inner.any() or self.proper[use.start])

    def mostly_cuts_words(self, uses: Sequence[Use]) -> bool:
        return 2 * sum(map(self.cuts_a_word, uses)) > len(uses)

    def completed(self, uses: Sequence[Use]) -> str:
        """穆子 is only part of a name, if 大 follows it every time."""
        name = uses[0].name
        longer = {self.text[use.start : use.start + 3] for use in uses}
        if len(name) != 2 or len(uses) < 3 or len(longer) > 1 or not is_surname(name[0]):
            return name
        full, after = longer.pop(), {self.text[use.start + 3 : use.start + 4] for use in uses}
        plain = fold(full[-1]) in word_set("zh", "after_names", "titles", "place_endings")
        return full if len(after) > 1 and _NAME.fullmatch(full) and not plain else name

    def kind(self, uses: Sequence[Use]) -> Kind:
        votes = self.shares[[use.start for use in uses], 1:].sum(axis=0)
        return _KINDS[int((votes[::2] + votes[1::2]).argmax())]

    def is_female(self, uses: Sequence[Use]) -> bool:
        found = (_PRONOUN.search(self.text, use.start, use.start + 25) for use in uses)
        pronouns = [pronoun[0] for pronoun in found if pronoun]
        return pronouns.count("她") > pronouns.count("他")


def _without_address(text: str, start: int, end: int) -> tuple[int, int]:
    """Of 小刘 and 刘先生, only the surname is the name."""
    if text[start] in "老小阿" and text[start + 1 : end] in word_set("zh", "surname"):
        return start + 1, end
    if is_surname(text[start]) and text[start + 1 : end] in word_set("zh", "titles"):
        return start, start + 1
    if text[end - 1] == "君" and text[start] in word_set("zh", "surname") and end - start in (2, 4):
        return start, end - 1
    return start, end
