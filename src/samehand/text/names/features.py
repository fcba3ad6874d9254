"""The evidence on a capitalised word, as numbers for the trees that weigh it."""

from collections.abc import Mapping
from functools import lru_cache
from zlib import crc32

from samehand.text.names.cues import Cue
from samehand.text.names.evidence import Evidence, alphabet_of
from samehand.text.names.lexicon import (
    PLACE_LISTS,
    Entry,
    lists,
    look_up,
    sorted_as,
    summed_weights,
    usage_of,
    word_set,
)
from samehand.text.names.spelling import (
    BUCKETS,
    describe,
    is_abbreviation,
    letter_runs,
    name_likeness,
    spelling_signs,
)

LABELLED_BUCKETS = 1 << 19
_SORTS = "-d?tcpsmf"
_LISTS = (
    ("titles",),
    ("generic",),
    ("seldom",),
    ("products",),
    ("noun_names",),
    (*PLACE_LISTS, "cities", "male", "female"),
)
_UNCOUNTED = (Cue.SEEN, Cue.FEMALE_TITLE)
_COUNTED = [cue for cue in Cue if cue not in _UNCOUNTED]
_NO_ENTRY = Entry(-1, -1, "?")
_NO_COMPANY = (0, -12, -12)


def of_uses(evidence: Evidence) -> list[float]:
    """How the texts at hand use the word."""
    cues, settings = evidence.cues, evidence.settings
    seen, counts = cues[Cue.SEEN], [cues.get(cue, 0) for cue in _COUNTED]
    mean = sum(settings) / len(settings)
    return [
        min(seen, 30),
        min(evidence.lower_case, 10),
        evidence.lower_case / (evidence.lower_case + seen),
        evidence.strange / len(settings),
        mean,
        max(settings),
        min(settings),
        (mean + 1) * len(settings) ** 0.5,
        *[min(count, 3) for count in counts],
        *[count / seen for count in counts],
    ]


@lru_cache(maxsize=1 << 14)
def of_spelling(word: str, prose: str) -> tuple[float, ...]:
    """What the word lists and its letters say, wherever it stands."""
    lang, small = alphabet_of(prose), word.lower()
    entry = describe(word, lang)
    english = look_up(word, "en") or _NO_ENTRY
    return (
        prose == "zh",
        *usage_of(word, "zh" if prose == "en" else "en"),
        prose != "en" and sorted_as(word, "en"),
        entry.common,
        entry.proper,
        _SORTS.index(entry.sort),
        entry.capitalised,
        entry.attested % 2,
        entry.attested > 1,
        entry.noun,
        look_up(word, lang) is None,
        english.common,
        english.proper,
        english.capitalised,
        _SORTS.index(english.sort),
        name_likeness(word, lang),
        len(word),
        sum(map(str.isupper, word)),
        is_abbreviation(word),
        small.endswith(lists(lang)["never_endings"]),
        small.endswith(("en", "e") if lang == "de" else "s"),
        *spelling_signs(word, lang),
        *_head(small, lang),
        *[not word_set(lang, *keys).isdisjoint((word, small)) for keys in _LISTS],
    )


def _head(word: str, lang: str) -> tuple[int, ...]:
    """The longest listed word that it ends in, and what is left before that."""
    for cut in range(max(2, len(word) - 16), len(word) - 2):
        if (head := look_up(word[cut:], lang)) and head.common > 1:
            first = look_up(word[:cut], lang) or look_up(word[: cut - 1], lang) or _NO_ENTRY
            return len(word) - cut, head.common, head.proper, head.noun, first.common, first.proper
    return (0,) * 6


def of_reputation(word: str, prose: str) -> tuple[float, ...]:
    """What was learnt from authors in the same language. Training leaves each one's own out."""
    lang = alphabet_of(prose)
    return *usage_of(word, prose), sorted_as(word, lang), _labelled_odds(word, lang)


def of_company(evidence: Evidence, weights: Mapping[str, float]) -> list[float]:
    """How name-like the capitalised words beside it were at the first weighing."""
    numbers: list[float] = []
    for others in evidence.company:
        found = [weights[other] for other in others]
        share = len(found) / len(evidence.settings)
        numbers += (share, max(found), sum(found) / len(found)) if found else _NO_COMPANY
    return numbers


def _labelled_odds(word: str, lang: str) -> float:
    """The log odds that a word spelt like this was labelled a name."""
    return summed_weights(f"{lang}-labelled.xz", whole_and_runs(word)) / 16


def whole_and_runs(word: str) -> list[int]:
    whole = BUCKETS + crc32(word.encode("utf-8", "replace")) % (LABELLED_BUCKETS - BUCKETS)
    return [*letter_runs(word), whole, whole, whole]
