"""Weigh the evidence on a capitalised word. A weight above zero makes it a name.

A word is weighed once, on every use of it in the pooled text. If it is also an ordinary word
(Will, Pierre, Koch), each use is then weighed on its own context.
"""

from collections import Counter
from typing import NamedTuple

from samehand.text.names.capitals import Capital
from samehand.text.names.cues import Cue
from samehand.text.names.lexicon import Entry, word_set
from samehand.text.names.results import Role

SURE = 2.0


class Evidence(NamedTuple):
    word: str
    entry: Entry
    cues: Counter[Cue]
    lower_case: int


def weigh_word(evidence: Evidence, lang: str) -> float:
    word, entry, cues, _ = evidence
    small = word.lower()
    if len(word) < 2 or small in word_set(lang, "never", "honorifics"):
        return -9
    if small in word_set(lang, "titles", "generic", "seldom") or entry.sort == "d":
        return _weigh_reserved(evidence, lang)
    if not cues[Cue.QUIET]:
        # Only ever in capitals: an acronym, unless it is a known name.
        known = entry.sort in "mfspc" and entry.proper > 7 and not entry.common
        return 1 if known and len(word) > 4 else -3
    return _weigh_german(evidence) if lang == "de" else _weigh_by_capital(evidence, lang)


def _weigh_reserved(evidence: Evidence, lang: str) -> float:
    """Titles, months, nationalities and words like Hall are names only on strong evidence."""
    word, entry, cues, _ = evidence
    if word.lower() in word_set(lang, "titles") and (lang != "en" or entry.proper < 4):
        return -9
    if cues[Cue.HONORIFIC] and cues[Cue.HONORIFIC] > cues[Cue.IN_PHRASE] - cues[Cue.HONORIFIC] - 9:
        return 1.5
    given = entry.sort in "mf" and (cues[Cue.SPEAKS] or cues[Cue.GIVEN_TITLE])
    return 1 if given and word.lower() in word_set(lang, "seldom") else -3


def _personal(cues: Counter[Cue]) -> float:
    """The weight of contexts that only a person's name has."""
    return (
        5 * min(cues[Cue.HONORIFIC], 2)
        + 2.5 * min(cues[Cue.TITLED], 2)
        + 2.5 * min(cues[Cue.AFTER_NAME], 2)
        + 2 * min(cues[Cue.SPEAKS], 3)
    )


def _weigh_by_capital(evidence: Evidence, lang: str) -> float:
    word, entry, cues, lower_case = evidence
    inside, bare = cues[Cue.INSIDE], cues[Cue.BARE]
    if any(letter.isupper() for letter in word[3:]) and entry.sort == "?" and "'" not in word:
        return -0.5 if not word.startswith(("Mac", "Fitz")) else 3  # an identifier, most likely
    if not entry.common and not lower_case:
        weight = 0.6 * entry.proper - 2.9 + 1.5 * min(bare, 2) + 0.7 * min(inside, 2)
        short = len(word) < 4 and entry.sort not in "mf"
        return weight + _personal(cues) - 2 * short - 1.5 * (inside == 0 and entry.sort == "t")
    if not inside:
        cues = cues.copy()
        cues[Cue.SPEAKS] *= entry.proper > 4
    weight = 0.62 * entry.proper - 4.2 - 0.15 * entry.common + _personal(cues)
    weight += 1.5 * bool(inside) + 1.2 * min(bare, 2) + 0.5 * min(max(bare - 2, 0), 4)
    weight += 1.0 * min(cues[Cue.OWNS], 2) * bool(inside)
    weight += 1.5 * bool(cues[Cue.BEFORE_NAME]) * (entry.sort in "mf")
    weight += 1.5 * bool(cues[Cue.BEFORE_GENERIC]) * bool(inside)
    weight -= 1.5 * (lower_case > inside) + 1.5 * (lower_case > 8 * inside)
    return weight - 1.0 * (lang == "en" and cues[Cue.DETERMINED] > bare)


def _weigh_german(evidence: Evidence) -> float:
    _, entry, cues, lower_case = evidence
    seen, determined = cues[Cue.SEEN], cues[Cue.DETERMINED]
    if not cues[Cue.INSIDE] and (lower_case or (entry.common and entry.proper < 7)):
        return -3
    weight = 0.7 * entry.proper - 3.2 - 1.8 * bool(entry.common) - 0.1 * entry.common
    share = determined / seen
    personal = _personal(cues)
    # "gab der Frau Blumen" puts a noun after a title, so a well-known noun needs more.
    if entry.common > 1 and entry.proper < 4:
        marked = cues[Cue.HONORIFIC] + cues[Cue.TITLED] + cues[Cue.SPEAKS] + cues[Cue.AFTER_NAME]
        personal *= 0.6 * min(1, 5 * marked / seen)
    weight += personal + (0.8 - 3.2 * share) * min(seen, 6) ** 0.6 * (
        0.5 if entry.proper > 7 and not entry.common else 1
    )
    return weight - 1.5 * bool(lower_case and entry.common)


def weigh_use(capital: Capital, cues: set[Cue], evidence: Evidence, lang: str) -> float:
    """For a word that is a name somewhere in the text: is it one here?"""
    word, entry, pooled, lower_case = evidence
    if cues & {Cue.HONORIFIC, Cue.TITLED}:
        return 9
    if word.lower() in word_set(lang, "titles", "generic", "seldom") or entry.sort == "d":
        return _weigh_reserved_use(capital, cues, evidence)
    if not entry.common and not lower_case or cues & {Cue.AFTER_NAME, Cue.SPEAKS, Cue.OWNS}:
        return 9
    takes_article = pooled[Cue.DETERMINED] > 0.5 * pooled[Cue.INSIDE]
    if lang == "de":
        noun = entry.common > 1 and entry.proper < 8 and not takes_article
        return -1 if Cue.DETERMINED in cues and noun else 3
    if not capital.opens or Cue.BEFORE_NAME in cues and not capital.heading:
        return 3
    if capital.tail[:2] in ("'t", "’t") or capital.heading and entry.proper < 5:
        return -3
    if capital.after in word_set(lang, "verbs"):
        return 3
    if capital.after in word_set(lang, "objects") and entry.common > 3:
        return -1.5
    frequent_word = lower_case > 2 * pooled[Cue.INSIDE] and entry.common > 4
    return -0.5 if (frequent_word or capital.shouted) and entry.proper < 6 else 1.5


def _weigh_reserved_use(capital: Capital, cues: set[Cue], evidence: Evidence) -> float:
    if cues & {Cue.SPEAKS, Cue.AFTER_NAME} and evidence.entry.sort != "d":
        return 1.5
    dated = cues & {Cue.PLACED, Cue.DETERMINED} or capital.tail.strip()[:1].isdigit()
    alone = not (dated or capital.opens or capital.right or capital.left)
    return 1 if alone and evidence.entry.sort in "mfs" else -1


def role_of(evidence: Evidence, lang: str) -> Role:
    word, entry, cues, _ = evidence
    personal = cues[Cue.HONORIFIC] + cues[Cue.SPEAKS] + cues[Cue.TITLED] + cues[Cue.AFTER_NAME]
    if not personal and word in word_set(lang, "river", "masculine_river"):
        return "river"
    if entry.sort == "c" and 3 * personal <= cues[Cue.SEEN]:
        return "country"
    if cues[Cue.AFTER_NAME] > cues[Cue.BEFORE_NAME] and 5 * cues[Cue.AFTER_NAME] > cues[Cue.SEEN]:
        return "surname"
    placed = cues[Cue.PLACED] + cues[Cue.BEFORE_GENERIC]
    if entry.sort == "t" and not personal:
        return "term"
    if placed > 2 * personal and 3 * placed >= cues[Cue.SEEN] or entry.sort == "p" and not personal:
        return "town"
    if entry.sort in "mf":
        return "male" if entry.sort == "m" else "female"
    if cues[Cue.HONORIFIC] + cues[Cue.TITLED] > 2 * cues[Cue.GIVEN_TITLE]:
        return "surname"
    leaning = cues[Cue.FEMALE] - cues[Cue.MALE] + 2 * word.endswith(("a", "ine", "ette", "elle"))
    if leaning > 1 and entry.sort != "s" or leaning > 3:
        return "female"
    if cues[Cue.GIVEN_TITLE] or cues[Cue.BEFORE_NAME] > cues[Cue.SEEN] / 3:
        return "male"
    return "term" if entry.proper < 5 and not personal else "surname"
