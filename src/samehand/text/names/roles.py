"""Decide what sort of replacement an English, German or French name needs."""

from samehand.text.names.cues import Cue
from samehand.text.names.lexicon import word_set
from samehand.text.names.results import Role
from samehand.text.names.weighing import Evidence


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
