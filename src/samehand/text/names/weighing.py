"""Weigh the evidence on each capitalised word. A weight above zero makes it a name.

A word is weighed on every use of it in the pooled text, by trees that scripts/names fits. A second
weighing also sees how the words beside it fared at the first.
"""

from collections.abc import Mapping, Sequence

from samehand.text.names import features
from samehand.text.names.cues import Cue
from samehand.text.names.evidence import Evidence, alphabet_of
from samehand.text.names.forest import log_odds
from samehand.text.names.lexicon import word_set
from samehand.text.names.results import Kind
from samehand.text.names.spelling import UNKNOWN, is_abbreviation, is_numeral

SURE, HOPELESS, BARRED = 2.0, -7.0, -11.0
# A missed name flatters a judge, so a close call goes to the name as far as wrong changes allow.
LEANING = {"en": 0.1, "de": 0.35, "fr": 0.2}


def is_barred(word: str, prose: str) -> bool:
    never = word_set(alphabet_of(prose), "never", "honorifics")
    return len(word) < 2 or word.lower() in never or is_numeral(word)


def weigh_words(words: Mapping[str, Evidence], prose: str) -> dict[str, float]:
    """The log odds that each word is a name."""
    lang = alphabet_of(prose)
    rows = {word: _row(each, prose) for word, each in words.items() if not is_barred(word, prose)}
    first = dict.fromkeys(words, BARRED)
    first.update(zip(rows, log_odds(f"{lang}-first", list(rows.values())), strict=True))
    open_cases = [word for word in rows if first[word] > HOPELESS]
    again = [rows[word] + features.of_company(words[word], first) for word in open_cases]
    second = zip(open_cases, log_odds(f"{lang}-second", again), strict=True)
    weights = first | {word: weight + LEANING[lang] for word, weight in second}
    return weights | {w: _bounded(weights[w], words[w], lang) for w in rows}


def _bounded(weight: float, evidence: Evidence, lang: str) -> float:
    if _plainly_named(evidence, lang):
        return max(weight, 1)
    return min(weight, -SURE) if weight > -SURE and _stays(evidence, lang) else weight


def _stays(evidence: Evidence, lang: str) -> bool:
    """Acronyms, and the Lake of Lake Geneva. The labels leave these open, so the trees guess."""
    word, entry, cues = evidence.word, evidence.entry, evidence.cues
    if any(cues[cue] for cue in (Cue.HONORIFIC, Cue.TITLED, Cue.SPEAKS)):
        return False
    if not cues[Cue.QUIET]:
        return len(word) < (4 if entry.attested and entry.sort in "mfspc" else 7)
    general = word.lower() in word_set(lang, "generic", "place_heads", "place_tails")
    return is_abbreviation(word) or (general and not cues[Cue.OWNS])


def _plainly_named(evidence: Evidence, lang: str) -> bool:
    """What a reader takes for proof, though the trees have seen too little of it to be sure."""
    word, cues = evidence.word, evidence.cues
    # German puts a mere noun in both places: "Herr Apotheker", "Ruhe war".
    if lang == "de" or word.lower() in word_set(lang, "titles") or not word[1:].islower():
        return False
    acts = cues[Cue.BEFORE_VERB] + cues[Cue.SPEAKS] + cues[Cue.OWNS] and not cues[Cue.DETERMINED]
    unlisted = evidence.entry == UNKNOWN and cues[Cue.QUIET] and not evidence.lower_case
    return bool(cues[Cue.HONORIFIC] or (acts and unlisted))


def kinds_of(names: Sequence[Evidence], prose: str) -> list[Kind]:
    rows = [_row(evidence, prose) for evidence in names]
    odds = (log_odds(f"{alphabet_of(prose)}-{kind}", rows) for kind in ("place", "term"))
    return [
        "person" if max(place, term) < 0 else "place" if place > term else "term"
        for place, term in zip(*odds, strict=True)
    ]


def _row(evidence: Evidence, prose: str) -> list[float]:
    return [
        *features.of_uses(evidence),
        *features.of_spelling(evidence.word, prose),
        *features.of_reputation(evidence.word, prose),
    ]
