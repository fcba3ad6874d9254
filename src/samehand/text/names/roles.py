"""Decide what sort of replacement an English, German or French name needs."""

from samehand.text.names.cues import Cue
from samehand.text.names.evidence import Evidence
from samehand.text.names.lexicon import PLACE_LISTS, word_set
from samehand.text.names.results import Kind, Role

_FEMALE_ENDINGS = ("a", "ine", "ette", "elle", "ilde", "inde", "enne", "anne", "ise")


def role_of(evidence: Evidence, kind: Kind, lang: str) -> Role:
    if kind == "person":
        return _role_of_person(evidence)
    if kind == "term":
        return "term"
    if evidence.word in word_set(lang, "cities"):
        return "town"
    if evidence.entry.sort == "c" or evidence.word in word_set(lang, *PLACE_LISTS):
        return "country"
    return "river" if 3 * evidence.cues[Cue.BY_RIVER] > evidence.cues[Cue.SEEN] else "town"


def _role_of_person(evidence: Evidence) -> Role:
    word, entry, cues = evidence.word, evidence.entry, evidence.cues
    seen = cues[Cue.SEEN]
    usual = _usual_given_name(word)
    only_a_given_name = entry.sort == "f" and entry.attested and not entry.common
    if cues[Cue.FEMALE_TITLE] or usual == "female" or only_a_given_name:
        return "female"
    follows = cues[Cue.AFTER_NAME] - cues[Cue.HYPHENED] * (entry.sort in "mf")
    if follows > cues[Cue.BEFORE_NAME] and 5 * follows > seen:
        return "surname"
    if usual or (entry.sort in "mf" and entry.attested):
        return usual or ("male" if entry.sort == "m" else "female")
    titled = cues[Cue.HONORIFIC] - cues[Cue.FIRST_OF_TWO] + cues[Cue.TITLED]
    if titled > 2 * cues[Cue.GIVEN_TITLE] + seen / 10:
        return "surname"
    # The pronouns that follow a name are a weak sign, which grows with the length of the text.
    pronouns = max(-1.2, min((cues[Cue.FEMALE] - cues[Cue.MALE]) / seen**0.5, 2.5))
    spelling = 2.2 * word.endswith(_FEMALE_ENDINGS) + {"f": 1.5, "m": -1, "s": -0.7}.get(
        entry.sort, 0
    )
    if pronouns + spelling > 0.9 + (seen == 1) * 0.3:
        return "female"
    leads = max(cues[Cue.BEFORE_NAME], cues[Cue.FIRST_OF_TWO])
    if entry.sort == "m" or cues[Cue.GIVEN_TITLE] or leads > seen / 3:
        return "male"
    return "surname"


def _usual_given_name(word: str) -> Role | None:
    roles: tuple[Role, ...] = ("female", "male")
    return next(
        (r for r in roles for lang in ("en", "de", "fr") if word in word_set(lang, r)), None
    )
