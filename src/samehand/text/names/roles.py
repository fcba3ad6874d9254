"""Decide what sort of replacement an English, German or French name needs."""

from samehand.text.names.cues import Cue
from samehand.text.names.lexicon import PLACE_LISTS, word_set
from samehand.text.names.results import Role
from samehand.text.names.weighing import Evidence

_FEMALE_ENDINGS = ("a", "ine", "ette", "elle", "ilde", "inde", "enne", "anne", "ise")


def role_of(evidence: Evidence, lang: str) -> Role:
    word, entry, cues, _ = evidence
    personal = cues[Cue.HONORIFIC] + cues[Cue.SPEAKS] + cues[Cue.TITLED] + cues[Cue.AFTER_NAME]
    if 3 * personal <= cues[Cue.SEEN]:
        if word in word_set(lang, "cities"):
            return "town"
        if entry.sort == "c" or word in word_set(lang, *PLACE_LISTS):
            return "country"
    if 3 * cues[Cue.BY_RIVER] > cues[Cue.SEEN] + 3 * personal:
        return "river"
    if 2 * cues[Cue.BY_PLACE_WORD] > cues[Cue.SEEN] + personal:
        return "town"
    if (entry.sort == "t" or word in word_set(lang, "products")) and not personal:
        return "term"
    placed = cues[Cue.PLACED] + cues[Cue.BEFORE_GENERIC]
    given = word in word_set(lang, "male", "female") or (entry.sort in "mf" and entry.attested)
    if placed > 2 * personal and (3 - 2 * given) * placed >= cues[Cue.SEEN] + given:
        return "town"
    return "town" if entry.sort == "p" and not personal else _role_of_person(evidence)


def _role_of_person(evidence: Evidence) -> Role:
    word, entry, cues, _ = evidence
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
    inner_capital = not word[1:].islower() and not word.startswith(("Mc", "Mac", "O'"))
    personal = cues[Cue.SPEAKS] or cues[Cue.MALE] or cues[Cue.FEMALE]
    return "term" if inner_capital or (entry.proper < 5 and not personal) else "surname"


def _usual_given_name(word: str) -> Role | None:
    roles: tuple[Role, ...] = ("female", "male")
    return next(
        (r for r in roles for lang in ("en", "de", "fr") if word in word_set(lang, r)), None
    )
