"""Correct a name map by a second finder's list."""

import re
from collections.abc import Iterator, Mapping, Sequence

from samehand.text.names.capitals import LETTER, plain, words_of
from samehand.text.names.endings import split_ending
from samehand.text.names.evidence import alphabet_of
from samehand.text.names.finding import IS_CHINESE, find
from samehand.text.names.lexicon import word_set
from samehand.text.names.map_file import LONGEST_NAME
from samehand.text.names.name_map import SECTIONS, NameMap
from samehand.text.names.results import Kind
from samehand.text.names.transposition import build_name_map

_WORD = re.compile(f"(?:[OM]')?[{LETTER}]+")
_BETWEEN_CHINESE_NAMES = re.compile(r"[·•・‧\s]")


def corrected(
    name_map: NameMap,
    listed: Mapping[str, Kind],
    read: Sequence[str],
    texts: Sequence[str],
    avoid: Sequence[str] = (),
) -> NameMap:
    """`listed` holds the names in `read`, which is all or part of the `texts`.

    An entry that it lacks goes under `ordinary`, so it stays if the built-in finder is sure of it.
    """
    lang, whole = name_map.language, plain(" ".join(" ".join(read).split()))
    words = words_of(whole)
    names = {
        entry: kind
        for name, kind in listed.items()
        for entry in _entries(plain(name), kind, lang)
        if entry not in name_map.kept
        and (entry in words or (entry in whole and (IS_CHINESE(entry) or " " in entry)))
    }
    mentioned = {part for name in listed for part in (name, *_WORD.findall(plain(name)))}
    mentioned |= {name.title() for name in mentioned}
    own = build_name_map(texts, lang, avoid=avoid).replacements
    seen = {hit.name for hits in find(read, lang, name_map).hits for hit in hits}
    # An entry that the finder would not have written so is the user's.
    refuted = {
        name
        for name in seen - mentioned
        if len(name) > 1 and name in own and own[name] == name_map.replacements.get(name)
    }
    known = NameMap(people=dict.fromkeys(names.keys() | name_map.kinds.keys() - refuted, ""))
    sections = {
        kind: {name: new for name, new in getattr(name_map, section).items() if name not in refuted}
        for section, kind in SECTIONS.items()
    }
    for name, kind in names.items():
        if name not in name_map.kinds and not _is_inflected(name, lang, known):
            sections[kind][name] = ""
    ordinary = (name_map.ordinary | refuted) - names.keys()
    people, places, terms = sections.values()
    base = NameMap(lang, people, places, terms, name_map.keep, frozenset(ordinary))
    return build_name_map(texts, lang, avoid=avoid, base=base)


def _entries(name: str, kind: Kind, lang: str) -> Iterator[str]:
    """The entries for a listed name, without the words that are never swapped."""
    if len(name) > LONGEST_NAME:
        return
    if IS_CHINESE(name):
        parts = _BETWEEN_CHINESE_NAMES.split(name)
        yield from (
            part for part in parts if part and part not in word_set("zh", "never", "titles")
        )
        return
    parts = _WORD.findall(name)
    barred = word_set(alphabet_of(lang), "never", "honorifics")
    if kind != "person" and " " in name and name[0].isupper():
        yield name
    else:
        yield from (p for p in parts if p[0].isupper() and len(p) > 1 and p.lower() not in barred)


def _is_inflected(name: str, lang: str, known: NameMap) -> bool:
    """An entry for Karls would get a replacement that has nothing to do with Karl's."""
    if lang != "de" or name[:-1] not in known.kinds:
        return False
    return split_ending(name, False, lang, {name[:-1]}, NameMap(people={name[:-1]: ""}))[1] == "s"
