"""Simplified and traditional characters. The finder and its lists use the simplified ones."""

import json
import lzma
from functools import cache

from samehand.text.names.lexicon import read_data


@cache
def _tables() -> dict[str, dict[str, str]]:
    tables: dict[str, dict[str, str]] = json.loads(lzma.decompress(read_data("zh-script.xz")))
    return tables


@cache
def foreign_odds() -> dict[str, dict[str, int]]:
    """How far a character, `first` or `later` in a name, speaks for a transliteration."""
    odds: dict[str, dict[str, int]] = json.loads(lzma.decompress(read_data("zh-foreign.xz")))
    return odds


@cache
def _folding() -> dict[int, str]:
    narrow = {code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)}
    quotes = dict(zip(map(ord, "「」『』"), "“”‘’", strict=True))
    simplified = {ord(old): new for old, new in _tables()["simplified"].items()}
    surrogates = dict.fromkeys(range(0xD800, 0xE000), "?")
    return narrow | quotes | simplified | surrogates


def fold(text: str) -> str:
    """Simplified characters and narrow letters, at the same length."""
    return text.translate(_folding())


def is_traditional(text: str) -> bool:
    data, sample = _tables(), text[:5000]
    old, new = (sum(map(data[key].__contains__, sample)) for key in ("simplified", "traditional"))
    return bool(old > new)


def to_traditional(text: str) -> str:
    return "".join(_tables()["traditional"].get(character, character) for character in text)
