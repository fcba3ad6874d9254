"""Where a word is both a name and an ordinary word (Will, Pierre, Koch), weigh each use of it."""

from samehand.text.names.capitals import Capital
from samehand.text.names.cues import Cue
from samehand.text.names.evidence import Evidence
from samehand.text.names.lexicon import PLACE_LISTS, Sorted, sorted_as, word_set


def is_reserved(evidence: Evidence, lang: str) -> bool:
    """Titles, months, nationalities and words like Hall are names only on strong evidence."""
    listed = evidence.word.lower() in word_set(lang, "titles", "generic", "seldom")
    return listed or evidence.entry.sort == "d"


def weigh_use(capital: Capital, cues: set[Cue], evidence: Evidence, lang: str) -> float:
    """For a word that is a name somewhere in the text: is it one here?"""
    entry, lower_case = evidence.entry, evidence.lower_case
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
    frequent_word = lower_case > 2 * evidence.cues[Cue.INSIDE] and entry.common > 4
    return -0.5 if (frequent_word or capital.shouted) and entry.proper < 6 else 1.5


def _weigh_reserved_use(capital: Capital, cues: set[Cue], evidence: Evidence) -> float:
    signs = {Cue.SPEAKS, Cue.AFTER_NAME, Cue.BEFORE_NAME, Cue.SUBJECT}
    if cues & signs and evidence.entry.sort != "d":
        return 1.5
    dated = cues & {Cue.PLACED, Cue.DETERMINED} or capital.tail.strip()[:1].isdigit()
    alone = not (dated or capital.opens or capital.right or capital.left)
    return 1 if alone and evidence.entry.sort in "mfs" else -1


def _weigh_german_use(capital: Capital, cues: set[Cue], evidence: Evidence) -> float:
    """An article marks the noun in "der Koch", but not in "der Hans" or "die Reckenburg"."""
    word, entry, pooled = evidence.word, evidence.entry, evidence.cues
    noun = word in word_set("de", "noun_names") or (
        entry.common > 1
        and entry.noun > 3
        and entry.sort not in "mfpc"
        and sorted_as(word, "de") != Sorted.NAME
    )
    counted = capital.after_number or capital.before[:1] in (("millionen",), ("milliarden",))
    if noun and counted and not capital.right:
        return -3  # 50 Mark
    if not noun or word in word_set("de", *PLACE_LISTS) or cues & {Cue.AFTER_NAME, Cue.SPEAKS}:
        return 9
    return -1 if Cue.DETERMINED in cues else 3 if pooled[Cue.SEEN] > 1 else 1.5
