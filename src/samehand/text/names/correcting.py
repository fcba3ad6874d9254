"""Correct a name map by a second finder's list."""

import re
from collections.abc import Mapping, Sequence, Set
from dataclasses import replace

from samehand.text.names.capitals import LETTER, plain
from samehand.text.names.chinese_forms import split_person
from samehand.text.names.finding import IS_CHINESE, find
from samehand.text.names.listed import entries_for, stem_of
from samehand.text.names.map_file import LONGEST_NAME
from samehand.text.names.name_map import SECTIONS, NameMap
from samehand.text.names.results import Kind
from samehand.text.names.transposition import build_name_map

_WORD = re.compile(f"[{LETTER}][{LETTER}0-9]*")


def corrected(
    name_map: NameMap,
    listed: Mapping[str, Kind],
    read: Sequence[str],
    texts: Sequence[str],
    avoid: Sequence[str] = (),
) -> NameMap:
    """`listed` holds the names in `read`, which is all or part of the `texts`.

    An entry that it lacks moves to `ordinary`, but only if the built-in finder has it from these
    texts and is not sure of it. Any other entry was added by the user or from other texts.
    """
    lang, listed = name_map.language, {plain(n): k for n, k in listed.items()}
    names = _in_the_text(listed, plain(" ".join(" ".join(read).split())), lang)
    known = names.keys() | name_map.kinds
    names = {stem_of(name, lang, known): kind for name, kind in names.items()}
    seen = {hit.name for hits in find(read, lang, name_map).hits for hit in hits}
    unlisted = seen.intersection(name_map.kinds) - _mentioned(listed.keys() | names)
    # A surname of one character keeps its entry, for the full names that share it.
    lone = {name for name in seen if len(name) == 1}
    doubted = frozenset(unlisted - lone)
    refuted = doubted & _found(texts, NameMap(), lang)
    refuted -= _found(texts, NameMap(ordinary=doubted), lang)

    people, places, terms = (
        {name: new for name, new in getattr(name_map, section).items() if name not in refuted}
        | {n: "" for n, k in names.items() if k == kind and not _is_settled(n, name_map)}
        for section, kind in SECTIONS.items()
    )
    ordinary = (name_map.ordinary | refuted | lone) - names.keys()
    base = replace(name_map, people=people, places=places, terms=terms, ordinary=ordinary)
    return build_name_map(texts, lang, avoid=avoid, base=base)


def _in_the_text(listed: Mapping[str, Kind], text: str, lang: str) -> dict[str, Kind]:
    words = set(_WORD.findall(text))

    def occurs(entry: str, name: str) -> bool:
        if _WORD.fullmatch(entry):
            return not words.isdisjoint((entry, name, f"{entry}s", entry.upper()))
        return entry in text

    return {
        entry: kind
        for name, kind in listed.items()
        if len(name) <= LONGEST_NAME
        for entry in entries_for(name, kind, lang)
        if occurs(entry, name)
    }


def _mentioned(names: Set[str]) -> set[str]:
    """The listed names and their parts: whoever lists 王秀兰 has not rejected 秀兰."""
    parts = {
        part
        for name in names
        for part in (name, *(split_person(name) if IS_CHINESE(name) else _WORD.findall(name)))
    }
    return parts | {part.title() for part in parts}


def _found(texts: Sequence[str], name_map: NameMap, lang: str) -> set[str]:
    return {hit.name for hits in find(texts, lang, name_map).hits for hit in hits if hit.accepted}


def _is_settled(name: str, name_map: NameMap) -> bool:
    return name in name_map.kinds or name in name_map.kept
