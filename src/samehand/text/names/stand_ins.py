"""Choose replacements for English, German and French names."""

import hashlib
import json
import lzma
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import count

from samehand.text.names.lexicon import PLACE_LISTS, lists, look_up, read_data, word_set
from samehand.text.names.results import Role

# Bounding the search of a list keeps the time linear once the list is nearly used up.
_TRIES = 80
Shape = tuple[str, str]


def number_for(*parts: object) -> int:
    """A number that depends on the parts alone, on every machine."""
    return int.from_bytes(hashlib.sha256(ascii(parts).encode("ascii")).digest()[:16])


def walk(names: Sequence[str], seed: int, tries: int = _TRIES) -> Iterator[str]:
    for step in range(min(tries, len(names))):
        yield names[(seed + step * 7919) % len(names)]


def choose(name: str, role: Role, lang: str, is_free: Callable[[str], bool]) -> str:
    """The first free name of the role that fits wherever `name` fits."""
    return next(new for new in _candidates(name, role, lang) if new != name and is_free(new))


def _candidates(name: str, role: Role, lang: str) -> Iterator[str]:
    seed, shape = number_for(name), shape_of(name, role, lang)
    for source in _sources(name, role, lang):
        yield from walk(_fitting(source, role, lang, shape), seed)
    written = lists(lang)
    starts = written["term_start" if role == "term" else "surname_start"]
    ends = written[_ends(role)]
    onset = "vowel" if shape[0] == "h" else shape[0]
    for attempt in count():
        seed = number_for(name, attempt)
        middle = "".join(walk(written["middle"], seed >> 64, 1 + attempt // 2000))
        new = (
            starts[seed % len(starts)]
            + middle * (1 + attempt // 9000)
            + ends[(seed >> 32) % len(ends)]
        )
        new += {"s": "s" * (new[-1] != "s"), "e": "e" * (new[-1] != "e")}.get(shape[1], "")
        if shape_of(new, role, lang) == (onset, shape[1]):
            yield new


def _sources(name: str, role: Role, lang: str) -> list[str]:
    if role in ("male", "female"):
        return [role, f"spare {role}", *(["surname", "joined"] if role == "male" else ["joined"])]
    if role == "country":
        return [*(key for key in PLACE_LISTS if name in word_set(lang, key)), role, "joined"]
    return [role, "joined"] if role in ("surname", "river") else ["joined"]


def _ends(role: Role) -> str:
    return {
        "term": "term_end",
        "female": "female_end",
        "surname": "surname_end",
        "male": "surname_end",
    }.get(role, "town_end")


@cache
def _fitting(source: str, role: Role, lang: str, shape: Shape) -> list[str]:
    if source == "plural_country":
        return list(lists(lang)[source])
    names = (new for new in _names(source, role, lang) if " " not in new)
    return [new for new in names if shape_of(new, role, lang) == shape]


@cache
def _names(source: str, role: Role, lang: str) -> Sequence[str]:
    written = lists(lang)
    if source.startswith("spare"):
        spare: list[str] = json.loads(lzma.decompress(read_data("given-names.xz")))[lang][role]
        return spare
    if source != "joined":
        return written[source]
    starts = written["term_start" if role in ("term", "female") else "surname_start"]
    joined = (
        start + end
        for start in starts
        for end in written[_ends(role)]
        if start[-1] != end[0] and start.lower()[-3:] != end[:3]
    )
    return [new for new in joined if _is_no_word(new, lang)]


def _is_no_word(name: str, lang: str) -> bool:
    entry = look_up(name, lang)
    return entry is None or (not entry.common and entry.sort in "sf")


def shape_of(name: str, role: Role, lang: str) -> Shape:
    """What the words around a name depend on: a/an, d'/de, James'/Tom's, en/au."""
    small = unicodedata.normalize("NFD", name.lower())
    onset = "consonant"
    if (
        lang == "en"
        and small[0] in "aeiou"
        and not small.startswith(("eu", "uni", "uk", "ura", "uru", "ut", "ug"))
    ):
        onset = "vowel"
    elif lang == "fr" and small[0] in "aeiouœæh" and name not in word_set(lang, "aspirated"):
        onset = "h" if small[0] == "h" else "vowel"
    elif lang == "fr" and small.startswith("yv"):
        onset = "vowel"
    if lang == "fr":
        return onset, "e" if role == "country" and name.endswith("e") else ""
    return onset, "s" if name.endswith(tuple("sßxz" if lang == "de" else "s")) else ""


def inflect(new: str, ending: str, lang: str) -> str:
    """The replacement with the ending that the old name had."""
    hissing = new.endswith(tuple("sßxz"))
    if lang == "en" and ending:
        return new + ("es" if hissing or new.endswith(("ch", "sh")) else "s")
    if ending in ("n", "en"):
        return new + (
            "n" if new.endswith(("e", "er", "el")) else "" if new[-1] in "aiouy" else "en"
        )
    if ending in ("s", "ns", "ens"):
        return new + ("ens" if hissing else "ns" if ending != "s" and new[-1] == "e" else "s")
    return new + ending
