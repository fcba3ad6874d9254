"""What a word's spelling alone says about whether it is a name."""

import re
from functools import lru_cache
from zlib import crc32

from samehand.text.names.lexicon import Entry, lists, look_up, summed_weights

BUCKETS = 1 << 15
UNKNOWN = Entry(0, 7, "?")
_OLD_GERMAN = [("th", "t"), ("ß", "ss"), ("ey", "ei"), ("ir", "ier"), ("c(?=[ei])", "z")]
_OLD_GERMAN += [("c(?![hk])", "k"), ("^ue", "ü"), ("^ae", "ä"), ("^oe", "ö"), ("ph", "f")]
_ENDINGS = {"en": ("s", "es"), "de": ("s", "es", "n", "en", "e", "ns"), "fr": ("s", "e", "es")}
_ACCENTS = str.maketrans("EAIO", "ÉÂÎÔ")
_NUMERAL = re.compile(r"(?=[IVXLC]{2})C{0,3}(X[CL]|L?X{0,3})(I[XV]|V?I{0,3})(E|TH)?")


def is_abbreviation(word: str) -> bool:
    """APIs, GHz, SaaS and the names of exceptions in program code."""
    return bool(
        re.fullmatch(r"[A-Z]{2,}[a-z]|[A-Z][a-z]{1,2}[A-Z]|\w+(?:Error|Exception|Warning)s?", word)
    )


def is_numeral(word: str) -> bool:
    """Roman numerals, as in Louis XIV and the XIXe siècle; but Li and Xi are names."""
    return word not in ("Li", "Xi", "Vi", "Liv", "Live", "Vie", "Lie") and bool(
        _NUMERAL.fullmatch(word.upper())
    )


@lru_cache(maxsize=1 << 16)
def describe(word: str, lang: str) -> Entry:
    """The word's entry, or else a guess from its parts."""
    entry = look_up(word, lang)
    if lang == "fr" and word[0] in "EAIO":
        # Many printers leave the accent off a capital.
        accented = look_up(word[0].translate(_ACCENTS) + word[1:], lang)
        entry = max(filter(None, (entry, accented)), key=lambda e: e.common, default=None)
    return entry or guess(word.lower(), lang)


def guess(word: str, lang: str) -> Entry:
    spellings = [word, _modern(word)] if lang == "de" else [word]
    for spelling in spellings:
        for ending in ("", *_ENDINGS[lang]):
            if spelling.endswith(ending) and len(spelling) - len(ending) > 2:
                stem = look_up(spelling.removesuffix(ending), lang)
                if stem and (stem.sort == "d" or (stem.common and stem.proper < 4)):
                    return Entry(min(stem.common, 2), stem.proper, stem.sort)
                if stem and stem.proper > 5 and ending:
                    return UNKNOWN
    if word.endswith(lists(lang)["nation_endings"]) and len(word) > 6:
        return Entry(0, 3, "?")
    if lang == "de":
        derived = word.endswith(lists(lang)["word_endings"]) and len(word) > 7
        if derived or any(_is_compound(spelling) for spelling in spellings):
            return Entry(1, 2, "?")
    elif word.endswith(lists(lang)["word_endings"]) and len(word) > 6:
        return Entry(1, 5, "?")
    return UNKNOWN


def _modern(word: str) -> str:
    for old, new in _OLD_GERMAN:
        word = re.sub(old, new, word)
    return word


def _is_compound(word: str) -> bool:
    if word.endswith((*lists("de")["town_end"], "berg", "bach", "mann")) and len(word) < 12:
        return False
    for cut in range(2, min(len(word) - 2, 30)):
        head = look_up(word[cut:], "de")
        if head and head.common and head.proper < 5:
            first = look_up(word[:cut], "de") or look_up(word[: cut - 1], "de")
            if len(word) - cut > 5 or (first and first.common > 1 and head.common > 1 and cut > 2):
                return True
    return False


def letter_runs(word: str) -> list[int]:
    marked = f"<{word.lower()[:30]}>".encode("utf-8", "replace")
    return [
        crc32(marked[start : start + length]) % BUCKETS
        for length in (2, 3, 4, 5)
        for start in range(len(marked) - length + 1)
    ]


@lru_cache(maxsize=1 << 16)
def name_likeness(word: str, lang: str) -> float:
    """The log odds that a rare word spelt like this is a name."""
    return summed_weights(f"{lang}-spelling.xz", letter_runs(word)) / 8


@lru_cache(maxsize=1 << 16)
def spelling_signs(word: str, lang: str) -> tuple[bool, ...]:
    parts = re.findall("[A-Z][^A-Z]*", word)
    joined = len(parts) > 1 and not word.startswith(("Mc", "Mac", "Fitz", "O'", "M'"))
    # Famous names are spelt alike in many languages, and the English list knows the most.
    english = (lang != "en" and look_up(word, "en")) or Entry(1, 0, "-")
    return (
        joined,
        joined and all(describe(part, lang).common > 2 and len(part) > 2 for part in parts),
        len(word) > 5 and word.endswith(lists(lang)["nation_endings"]),
        not english.common,
        not english.common and english.attested > 0,
        lang == "de" and any(look_up(word + ending, lang) for ending in ("e", "en", "es", "in")),
        lang == "de" and word.endswith(lists(lang)["name_endings"]),
    )
