"""Turn a name as a second finder lists it into entries that fit the map."""

import re
from collections.abc import Set

from samehand.text.names.capitals import LETTER
from samehand.text.names.chinese_forms import is_surname, is_title
from samehand.text.names.chinese_script import fold
from samehand.text.names.endings import GERMAN_HEADS, split_ending
from samehand.text.names.evidence import alphabet_of
from samehand.text.names.finding import IS_CHINESE
from samehand.text.names.lexicon import lists, look_up, word_set
from samehand.text.names.name_map import NameMap
from samehand.text.names.results import Kind
from samehand.text.names.spelling import describe

_WORD = re.compile(f"(?:[OM]')?[{LETTER}][{LETTER}0-9]*")
_BETWEEN_CHINESE_NAMES = re.compile(r"[·•・‧\s]")
_SAINTS = {"saint", "sainte", "st", "sankt"}


def entries_for(name: str, kind: Kind, prose: str) -> list[str]:
    """Without the words that stay: Baker of Baker Street, and 王 of 王先生."""
    if IS_CHINESE(name):
        parts = map(_without_address, _BETWEEN_CHINESE_NAMES.split(name))
        return [part for part in parts if part and not is_title(part)]
    lang, words = alphabet_of(prose), _WORD.findall(name)
    general = _SAINTS | word_set(lang, "articles", "particles", "titles", "generic")
    core = [
        word
        for word in words
        if len(word) > 1
        and word.lower() not in word_set(lang, "never", "honorifics")
        and (len(words) == 1 or word.lower() not in general)
        and not (word.islower() and (len(words) > 1 or _is_ordinary(word, lang)))
    ]
    # Alone, the words of Common Crawl would be swapped where they mean something else.
    if kind != "person" and len(words) > 1 and not _is_one_name(core, lang):
        return [name] if any(word[0].isupper() for word in words) else []
    return [_without_street(word) for word in core] if lang == "de" else core


def stem_of(entry: str, prose: str, known: Set[str]) -> str:
    """An entry for Karls would get a replacement that has nothing to do with Karl's."""
    lang = alphabet_of(prose)
    stems = {entry[:cut] for cut in range(3, len(entry))} & known
    if IS_CHINESE(entry) or not stems or entry in word_set(lang, "male", "female"):
        return entry
    name_map = NameMap(people=dict.fromkeys(stems, ""))
    stem = split_ending(entry, lang == "en", lang, stems, name_map)[0]
    # A genitive may look like a word of its own.
    return entry[:-1] if lang == "de" and entry[-1] == "s" and entry[:-1] in stems else stem


def _is_ordinary(word: str, lang: str) -> bool:
    entry = look_up(word, lang)
    return bool(entry and entry.common > 2)


def _is_one_name(words: list[str], lang: str) -> bool:
    entry = describe(words[0], lang) if len(words) == 1 else None
    return bool(entry and (entry.common < 3 or entry.proper > 4 or entry.attested))


def _without_street(word: str) -> str:
    stems = (word.removesuffix(head) for head in GERMAN_HEADS if word.endswith(head))
    return next((stem for stem in stems if len(stem) > 2), word)


def _without_address(name: str) -> str:
    if name[:1] in "老小阿" and fold(name[1:]) in lists("zh")["surname"]:
        return name[1:]
    cuts = (cut for cut in (1, 2) if is_surname(name[:cut]) and is_title(name[cut:]))
    # 李家 and 王氏 hold a title, but so may a given name of one character.
    return next((name[:cut] for cut in cuts if name[cut + 1 :] or name[cut] in "家府氏总"), name)
