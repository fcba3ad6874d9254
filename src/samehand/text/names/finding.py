"""Run the finders that a language needs, and match the names of several words."""

import re
from collections.abc import Sequence
from functools import lru_cache

from samehand.errors import InputError
from samehand.text.names import alphabetic
from samehand.text.names.capitals import LETTER, plain
from samehand.text.names.chinese_forms import HAN
from samehand.text.names.lexicon import PLACE_LISTS, word_set
from samehand.text.names.markup import HIDDEN, hide_markup
from samehand.text.names.name_map import NameMap
from samehand.text.names.results import KIND_OF_ROLE, Findings, Hit, Kind, Role

LANGUAGES = ("en", "zh", "de", "fr")
_USUAL_ROLE: dict[Kind, Role] = {"person": "surname", "place": "town", "term": "term"}
_ONE_CAPITALISED_WORD = re.compile(rf"(?:[OM]')?[{LETTER}]+")
# In Rio Grande and San Diego, neither word alone is a place, and the second is no person.
_FOREIGN_PLACE = (
    r"(?:R[ií]o|San|Santa|São|Los|Las|Sierra|Puerto)\s{1,20}(?:del? )?"
    r"(?!Claus|Rican)[A-Z][a-zà-ÿ]{1,20}"
)
IS_CHINESE = re.compile(f"[{HAN}]").search


def check_language(lang: str, name_map: NameMap) -> None:
    if lang not in LANGUAGES:
        raise InputError(
            f"Names can be transposed in English, Chinese, German and French, not in {lang!r}."
        )
    if name_map.language not in ("", lang):
        raise InputError(
            f"The name map is for {name_map.language!r}, but the text is in {lang!r}. "
            "Use a map of the text's language."
        )


def find(texts: Sequence[str], lang: str, name_map: NameMap) -> Findings:
    """The names in the texts, pooled."""
    check_language(lang, name_map)
    matched = [without_phrases(text, lang, name_map) for text in texts]
    rest = [text for text, _ in matched]
    findings = alphabetic.find(rest, lang, name_map)
    if lang == "zh":
        from samehand.text.names import chinese

        _merge(findings, chinese.find(rest, name_map))
    hits = [each for _, each in matched]
    _merge(
        findings,
        Findings(
            hits, {hit.name: _role_of_phrase(hit.name, lang) for each in hits for hit in each}
        ),
    )
    for name, role in findings.roles.items():
        if (kind := name_map.kinds.get(name)) and kind != KIND_OF_ROLE[role]:
            findings.roles[name] = usual_role(name, kind)
    return findings


def usual_role(name: str, kind: Kind) -> Role:
    if IS_CHINESE(name):
        from samehand.text.names.chinese_forms import role_of

        return role_of(name, kind)
    return _USUAL_ROLE[kind]


def _role_of_phrase(name: str, lang: str) -> Role:
    if name.startswith(("Rio ", "Río ")) and not name.endswith("Janeiro"):
        return "river" if lang == "en" else "town"
    return "country" if name in word_set(lang, *PLACE_LISTS) else "town"


def _merge(findings: Findings, more: Findings) -> None:
    """Where two hits overlap, the one that starts first wins."""
    for index, extra in enumerate(more.hits):
        merged: list[Hit] = []
        for hit in sorted([*findings.hits[index], *extra], key=lambda hit: (hit.start, -hit.end)):
            if not merged or merged[-1].end <= hit.start:
                merged.append(hit)
        findings.hits[index] = merged
    findings.roles |= more.roles
    findings.ordinary |= more.ordinary
    findings.passing |= more.passing


@lru_cache(maxsize=8)
def _phrases(name_map: NameMap, lang: str) -> frozenset[str]:
    """Entries that the finders would not meet whole, such as "New York" or "hobbit"."""
    return word_set(lang, "phrases") | {
        name
        for name in (*name_map.kinds, *name_map.kept)
        if not ((name[0].isupper() and _ONE_CAPITALISED_WORD.fullmatch(name)) or IS_CHINESE(name))
    }


@lru_cache(maxsize=16)
def _pattern(phrases: frozenset[str]) -> tuple[re.Pattern[str], dict[str, str]]:
    spellings = {
        plain(spelling): phrase
        for change in (str.upper, lambda p: p[0].upper() + p[1:], str)
        for phrase in sorted(phrases)
        for spelling in [change(phrase)]
    }
    choices = (
        r"\s{1,20}".join(map(re.escape, spelling.split())).replace("'", "['’]")
        for spelling in sorted(spellings, key=len, reverse=True)
    )
    either = "|".join([*choices, _FOREIGN_PLACE])
    return re.compile(rf"(?<![{LETTER}])(?:{either})(?![{LETTER}])"), spellings


def without_phrases(text: str, lang: str, name_map: NameMap) -> tuple[str, list[Hit]]:
    """The text with its markup and its names of several words hidden, and those names."""
    pattern, spellings = _pattern(_phrases(name_map, lang))
    hits = []

    def take(match: re.Match[str]) -> str:
        written = plain(" ".join(match[0].split()))
        name = spellings.get(written, written)
        if written not in spellings and any(w in name_map.kept for w in written.split()):
            return match[0]
        if name not in name_map.kept:
            hits.append(Hit(*match.span(), name))
        return HIDDEN * len(match[0])

    return pattern.sub(take, hide_markup(text)), hits
