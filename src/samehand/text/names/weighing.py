"""Weigh the evidence on a capitalised word. A weight above zero makes it a name.

A word is weighed once, on every use of it in the pooled text, by a few rules and a small network
that scripts/names trains. If it is also an ordinary word (Will, Pierre, Koch), each use is then
weighed on its own context.
"""

import json
import lzma
import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

from samehand.text.names.capitals import Capital
from samehand.text.names.cues import Cue
from samehand.text.names.lexicon import PLACE_LISTS, Entry, lists, look_up, read_data, word_set
from samehand.text.names.spelling import (
    UNKNOWN,
    is_abbreviation,
    is_numeral,
    name_likeness,
    spelling_signs,
)

SURE = 2.0
# Nouns so outnumber names in German that the network errs on their side.
_LEANING = {"de": 0.6}
_PERSONAL = (Cue.HONORIFIC, Cue.TITLED, Cue.SPEAKS, Cue.AFTER_NAME, Cue.BEFORE_NAME, Cue.SUBJECT)
_FRENCH_NATION = re.compile("(?:ais|ain|ois|ien|éen)(?:s|e|es|ne|nes)?$")
_UNCOUNTED = (Cue.SEEN, Cue.QUIET, Cue.MALE, Cue.FEMALE, Cue.FEMALE_TITLE, Cue.FIRST_OF_TWO)
_COUNTED = [cue for cue in Cue if cue not in (*_UNCOUNTED, Cue.BY_PLACE_WORD, Cue.BY_RIVER)]


class Evidence(NamedTuple):
    word: str
    entry: Entry
    cues: Counter[Cue]
    lower_case: int


def weigh_words(words: Sequence[Evidence], lang: str) -> list[float]:
    """The log odds that each word is a name."""
    ruled = [rule_on(evidence, lang) for evidence in words]
    rest = [describe_use(e, lang) for e, weight in zip(words, ruled, strict=True) if weight is None]
    learnt = iter(_run_network(rest) if rest else ())
    return [
        _bounded(next(learnt), evidence, lang) if weight is None else weight
        for evidence, weight in zip(words, ruled, strict=True)
    ]


def rule_on(evidence: Evidence, lang: str) -> float | None:
    """The weight of a word that a rule settles, or None to leave it to the network."""
    word, entry, cues, _ = evidence
    small = word.lower()
    if len(word) < 2 or small in word_set(lang, "never", "honorifics"):
        return -9
    generic = len(word) > 7 and small.endswith(lists(lang)["never_endings"])
    if (generic and not entry.attested % 2) or is_numeral(word) or is_abbreviation(word):
        return -9
    # A title may be a surname too (Mr. King), but German stacks its titles (Herr Graf).
    if small in word_set(lang, "titles") and (lang == "de" or entry.sort not in "smf"):
        return -9
    if is_reserved(evidence, lang):
        return _weigh_reserved(evidence, lang)
    if not cues[Cue.QUIET]:
        # Only ever in capitals: an acronym or a stressed word, unless it is a known name.
        known = entry.attested and entry.sort in "mfspc" and not entry.common and len(word) > 3
        return 1 if known or cues[Cue.HONORIFIC] else -3
    return None


def _weigh_reserved(evidence: Evidence, lang: str) -> float:
    word, entry, cues, _ = evidence
    titled = cues[Cue.TITLED] > cues[Cue.GIVEN_TITLE] and entry.sort == "s"
    if cues[Cue.HONORIFIC] or (titled and word.lower() not in word_set(lang, "titles")):
        return 1.5
    if word.lower() not in word_set(lang, "seldom") or entry.sort not in "mf":
        return -3
    named = cues[Cue.SPEAKS] or cues[Cue.GIVEN_TITLE] or cues[Cue.BEFORE_NAME]
    return 1.5 if named else -1 if cues[Cue.BARE] > cues[Cue.PLACED] else -3


def is_reserved(evidence: Evidence, lang: str) -> bool:
    """Titles, months, nationalities and words like Hall are names only on strong evidence."""
    listed = evidence.word.lower() in word_set(lang, "titles", "generic", "seldom")
    return listed or evidence.entry.sort == "d"


def _bounded(weight: float, evidence: Evidence, lang: str) -> float:
    word, entry, cues, _ = evidence
    weight += _LEANING.get(lang, 0)
    # An ordinary word that often takes an article is no name: the Cabinet, der Baum.
    ordinary = (
        entry.common > 1 and entry.sort not in "mfpct" and word not in word_set(lang, "noun_names")
    )
    determined = cues[Cue.DETERMINED] + cues[Cue.AFTER_INFLECTED] / 2
    if ordinary and determined > 0.3 * cues[Cue.INSIDE] + cues[Cue.SPEAKS] + cues[Cue.TITLED]:
        weight = min(weight, -1)
    personal = any(cues[cue] for cue in _PERSONAL) or cues[Cue.BEFORE_VERB] > 1
    noun = lang == "de" and (ordinary or word in word_set(lang, "noun_names"))
    nation = (
        lang == "fr" and _FRENCH_NATION.search(word) and cues[Cue.DETERMINED] and not cues[Cue.BARE]
    )
    if ((noun or nation) and not personal) or (lang == "de" and _only_a_noun(evidence)):
        weight = min(weight, -1)
    return max(weight, _least(evidence, lang), 1 if _probable(evidence, lang) else -9)


def _only_a_noun(evidence: Evidence) -> bool:
    """German words that the network mistakes, because some town or person shares them."""
    _, entry, cues, _ = evidence
    if any(cues[cue] for cue in (Cue.HONORIFIC, Cue.TITLED, Cue.SPEAKS)):
        return False
    if entry.noun > 5 and entry.common and not entry.attested:
        return True  # Bernhards Stube
    if any(cues[cue] for cue in (*_PERSONAL, Cue.WITH_NAME)):
        return False
    minor = entry.sort in "ps" and entry.noun > 3 and (entry.common or entry.capitalised < 3)
    opens = entry.common > 1 and not cues[Cue.INSIDE] and entry.noun < 4
    return bool(opens or (minor and not cues[Cue.PLACED]))


def _probable(evidence: Evidence, lang: str) -> bool:
    """Signs that are too rare in the training passages for the network to have learnt them."""
    word, entry, cues, lower_case = evidence
    if not cues[Cue.INSIDE]:
        return False
    if lang == "de" and entry.noun < 3 and entry.common < 3 and not lower_case:
        acts = cues[Cue.SUBJECT] + cues[Cue.SPEAKS] + cues[Cue.CALLED]
        if acts and cues[Cue.BARE] > 1 + 3 * cues[Cue.DETERMINED]:
            return True
    if not entry.common and not lower_case:
        # The English list knows the names of history and of the atlas that the others lack.
        english = look_up(word, "en") if lang != "en" else None
        famous = english and english.attested > 1 and not english.common and english.sort != "d"
        unlisted = lang != "de" and entry == UNKNOWN and cues[Cue.BARE] and word[1].islower()
        unlisted = unlisted and not spelling_signs(word, lang)[1]  # ChainMap is program code.
        return bool((famous and len(word) > 4) or unlisted or cues[Cue.AFTER_NAME])
    if lang == "fr" and cues[Cue.IN_PHRASE] >= cues[Cue.HYPHENED] >= max(cues[Cue.INSIDE], 2):
        return True  # Joli-Cœur
    given = lang != "de" and entry.sort in "mf" and entry.attested and not cues[Cue.DETERMINED]
    return bool(given and cues[Cue.BARE] + min(cues[Cue.BEFORE_VERB] + cues[Cue.CALLED], 1) > 1)


def _least(evidence: Evidence, lang: str) -> float:
    """What the plainest contexts and the written lists prove, whatever the network says."""
    word, entry, cues, lower_case = evidence
    well_known = word in word_set(lang, *PLACE_LISTS, "cities", "male", "female")
    if cues[Cue.INSIDE] and (well_known or (entry.sort == "c" and entry.attested % 2)):
        return SURE
    if word in word_set(lang, "products") and cues[Cue.BARE] > lower_case / 3:
        return SURE
    # Only German puts a mere noun after an honorific: "gab der Frau Blumen", "Herr Apotheker".
    noun = lang == "de" and (
        (entry.common and entry.sort not in "smf") or cues[Cue.DETERMINED] > cues[Cue.HONORIFIC]
    )
    if cues[Cue.HONORIFIC] and not noun:
        return SURE
    acts = cues[Cue.BEFORE_VERB] or cues[Cue.SPEAKS] or cues[Cue.OWNS]
    if not acts or cues[Cue.DETERMINED]:
        return -9
    if not entry.common and not lower_case and (lang != "de" or entry.proper > 4):
        return 1
    return -1 if entry.sort in "mf" and entry.attested else -9  # "Hope had left" is for review.


def describe_use(evidence: Evidence, lang: str) -> list[float]:
    """What the network is told about a word."""
    word, entry, cues, lower_case = evidence
    seen, counts = cues[Cue.SEEN], [cues.get(cue, 0) for cue in _COUNTED]
    return [
        *(lang == each for each in ("en", "de", "fr")),
        *(entry.sort in sorts for sorts in ("mf", "s", "p", "c", "t", "?")),
        entry.common > 0,
        entry.common / 4,
        entry.proper / 4,
        entry.capitalised / 3,
        entry.attested % 2,
        entry.attested > 1,
        entry.noun / 4,
        max(-6, min(name_likeness(word, lang), 6)) / 3,
        min(len(word), 16) / 6,
        *spelling_signs(word, lang),
        word.endswith(("en", "e") if lang == "de" else "s"),
        min(lower_case, 5) ** 0.5,
        lower_case / (lower_case + seen),
        min(seen, 25) ** 0.5 / 2,
        *(count and min(count, 4) ** 0.5 for count in counts),
        *(count / seen for count in counts),
    ]


@cache
def _network() -> dict[str, Any]:
    weights: dict[str, Any] = json.loads(lzma.decompress(read_data("word-weights.xz")))
    return weights


def _run_network(rows: list[list[float]]) -> list[float]:
    import numpy as np

    network = _network()
    hidden = np.array(rows, float) @ np.array(network["first"]) + network["first_bias"]
    weights: list[float] = (hidden.clip(0) @ network["second"] + network["second_bias"]).tolist()
    return weights


def weigh_use(capital: Capital, cues: set[Cue], evidence: Evidence, lang: str) -> float:
    """For a word that is a name somewhere in the text: is it one here?"""
    _, entry, pooled, lower_case = evidence
    if cues & {Cue.HONORIFIC, Cue.TITLED}:
        return 9
    if is_reserved(evidence, lang):
        return _weigh_reserved_use(capital, cues, evidence)
    if lang == "de":
        return _weigh_german_use(capital, cues, evidence)
    if (not entry.common and not lower_case) or cues & {Cue.AFTER_NAME, Cue.SPEAKS, Cue.OWNS}:
        return 9
    if not capital.opens or (Cue.BEFORE_NAME in cues and not capital.heading):
        return 3
    if capital.tail[:2] in ("'t", "’t") or (capital.heading and entry.proper < 5):
        return -3
    if capital.after in word_set(lang, "verbs"):
        return 3
    if capital.after in word_set(lang, "objects") and entry.common > 3:
        return -1.5
    frequent_word = lower_case > 2 * pooled[Cue.INSIDE] and entry.common > 4
    return -0.5 if (frequent_word or capital.shouted) and entry.proper < 6 else 1.5


def _weigh_reserved_use(capital: Capital, cues: set[Cue], evidence: Evidence) -> float:
    if cues & {Cue.SPEAKS, Cue.AFTER_NAME, Cue.BEFORE_NAME} and evidence.entry.sort != "d":
        return 1.5
    dated = cues & {Cue.PLACED, Cue.DETERMINED} or capital.tail.strip()[:1].isdigit()
    alone = not (dated or capital.opens or capital.right or capital.left)
    return 1 if alone and evidence.entry.sort in "mfs" else -1


def _weigh_german_use(capital: Capital, cues: set[Cue], evidence: Evidence) -> float:
    """An article marks the noun in "der Koch", but not in "der Hans" or "die Reckenburg"."""
    word, entry, pooled, _ = evidence
    noun = word in word_set("de", "noun_names") or (entry.common > 1 and entry.sort not in "mfpc")
    counted = capital.after_number or capital.before[:1] in (("millionen",), ("milliarden",))
    if noun and counted and not capital.right:
        return -3  # 50 Mark
    if not noun or word in word_set("de", *PLACE_LISTS) or cues & {Cue.AFTER_NAME, Cue.SPEAKS}:
        return 9
    return -1 if Cue.DETERMINED in cues else 3 if pooled[Cue.SEEN] > 1 else 1.5
