"""Simplified and traditional characters. The finder and its lists use the simplified ones."""

import json
import lzma
from functools import cache
from typing import Any

from samehand.text.names.lexicon import read_data


@cache
def word_data() -> dict[str, Any]:
    data: dict[str, Any] = json.loads(lzma.decompress(read_data("zh-words.xz")))
    return data | {"plain": frozenset(data["plain"])}


@cache
def foreign_odds() -> dict[str, dict[str, int]]:
    """How far a character, `first` or `later` in a name, speaks for a transliteration."""
    odds: dict[str, dict[str, int]] = json.loads(lzma.decompress(read_data("zh-foreign.xz")))
    return odds


@cache
def _folding() -> dict[int, str]:
    narrow = {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
    quotes = dict(zip(map(ord, "「」『』"), "“”‘’", strict=True))
    simplified = {ord(old): new for old, new in word_data()["simplified"].items()}
    surrogates = dict.fromkeys(range(0xD800, 0xE000), "?")
    return narrow | quotes | simplified | surrogates


def fold(text: str) -> str:
    """Simplified characters and narrow letters, at the same length."""
    return text.translate(_folding())


def is_traditional(text: str) -> bool:
    data, sample = word_data(), text[:5000]
    old, new = (sum(map(data[key].__contains__, sample)) for key in ("simplified", "traditional"))
    return bool(old > new)


def to_traditional(text: str) -> str:
    return "".join(word_data()["traditional"].get(character, character) for character in text)
