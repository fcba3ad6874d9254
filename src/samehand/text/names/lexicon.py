"""The word lists that ship with the package, loaded when first needed."""

import lzma
import tomllib
from bisect import bisect_left
from enum import IntEnum
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

# A place in one of these lists is replaced from the same list, so that its article still fits.
PLACE_LISTS = (
    "continent",
    "plural_country",
    "article_country",
    "masculine_river",
    "river",
    "country",
)


class Entry(NamedTuple):
    """`common` (0-9) grows with the frequency of the ordinary word, and 0 means there is none.

    `proper` (0-9) is how often the capitalised word is a name. `sort` is m or f for a given name,
    s surname, p place, c country or region, t product or firm, d nationality or creed, else -.
    `capitalised` (0-9) grows with the frequency of the capitalised word. `attested` is above 0 if a
    list of names or a dictionary has it as a name. In German, `noun` (0-8) grows with the evidence
    of a dictionary and of articles that it is an ordinary noun.
    """

    common: int
    proper: int
    sort: str
    capitalised: int = 0
    attested: int = 0
    noun: int = 0


class Usage(NamedTuple):
    """How other authors use a word. Each grade is 0 where fewer than two of them do.

    `capitalised` and `lower_case` grow with the number of authors who write it so, `setting` with
    how much its surroundings look like a name's, and `repeated` with the uses for each author.
    """

    capitalised: int = 0
    lower_case: int = 0
    setting: int = 0
    repeated: int = 0


class Sorted(IntEnum):
    """What a model took a doubtful word for, with no context."""

    UNSORTED = 0
    WORD = 1
    BOTH = 2
    NAME = 3


def read_data(name: str) -> bytes:
    return (files(__package__) / "data" / name).read_bytes()


@cache
def lists(lang: str) -> dict[str, tuple[str, ...]]:
    """The lists written for a language. In an item, an underscore stands for a space."""
    written = tomllib.loads(read_data(f"{lang}.toml").decode("utf-8"))
    return {
        key: tuple(item.replace("_", " ") for item in items.split())
        for key, items in written.items()
    }


@cache
def word_set(lang: str, *keys: str) -> frozenset[str]:
    return frozenset(word for key in keys for word in lists(lang).get(key, ()))


@cache
def _bucket_weights(file: str) -> bytes:
    return lzma.decompress(read_data(file))


def summed_weights(file: str, buckets: list[int]) -> int:
    """The file has a byte for each bucket. Above 128, it speaks for a name."""
    return sum(map(_bucket_weights(file).__getitem__, buckets)) - 128 * len(buckets)


@cache
def _lines(file: str) -> list[bytes]:
    return lzma.decompress(read_data(file)).splitlines()


def _code(word: str, file: str) -> str:
    # The lines are sorted, so a search spares building a dictionary at every start.
    lines, key = _lines(file), word.lower().encode("utf-8", "replace") + b"\t"
    index = bisect_left(lines, key)
    found = index < len(lines) and lines[index].startswith(key)
    return lines[index][len(key) :].decode("ascii") if found else ""


@lru_cache(maxsize=1 << 16)
def look_up(word: str, lang: str) -> Entry | None:
    code = _code(word, f"{lang}-words.xz")
    return Entry(int(code[0]), int(code[1]), code[2], *map(int, code[3:])) if code else None


@lru_cache(maxsize=1 << 16)
def sorted_as(word: str, lang: str) -> Sorted:
    return Sorted(int(_code(word, f"{lang}-sorted.xz") or 0))


@lru_cache(maxsize=1 << 16)
def usage_of(word: str, lang: str) -> Usage:
    return Usage(*map(int, _code(word, f"{lang}-usage.xz")))
