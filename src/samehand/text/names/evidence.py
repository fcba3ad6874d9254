"""Gather all that some texts, pooled, say about each of their capitalised words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from samehand.text.names.capitals import Capital, scan
from samehand.text.names.cues import Cue, cues_of
from samehand.text.names.endings import split_ending
from samehand.text.names.lexicon import Entry, look_up
from samehand.text.names.name_map import NameMap
from samehand.text.names.spelling import describe
from samehand.text.names.surroundings import setting_odds

_USES_WEIGHED = 24


class Use(NamedTuple):
    capital: Capital
    cues: set[Cue]
    name: str
    ending: str


@dataclass(slots=True)
class Evidence:
    word: str
    entry: Entry
    # How often the texts write it in lower case.
    lower_case: int = 0
    cues: Counter[Cue] = field(default_factory=Counter)
    # The log odds of a name, from the surroundings of its first uses.
    settings: list[float] = field(default_factory=list)
    # How many of the words round those uses are rare ones, as in dialect or a foreign phrase.
    strange: int = 0
    # The capitalised words just before it, just after it, and in a list with it.
    company: tuple[list[str], list[str], list[str]] = field(default_factory=lambda: ([], [], []))


def alphabet_of(lang: str) -> str:
    """Chinese prose writes many foreign names and products as English does."""
    return "en" if lang == "zh" else lang


def gather(
    texts: Sequence[str], prose: str, name_map: NameMap
) -> tuple[list[list[Use]], dict[str, Evidence]]:
    """Every capitalised word of each text, and the evidence on each. `prose` is their language."""
    lang, lower_case = alphabet_of(prose), Counter[str]()
    uses = _uses(texts, lang, name_map, lower_case)
    pooled: dict[str, Evidence] = {}
    for text, each in zip(texts, uses, strict=True):
        names = {use.capital.start: use.name for use in each}
        for capital, cues, name, ending in each:
            if name not in pooled:
                pooled[name] = Evidence(name, describe(name, lang), lower_case[name.lower()])
            evidence = pooled[name]
            evidence.cues.update(
                cues - {Cue.DETERMINED, Cue.AFTER_ARTICLE} | {Cue.INFLECTED} if ending else cues
            )
            if len(evidence.settings) < _USES_WEIGHED:
                evidence.settings.append(setting_odds(text, capital.start, capital.end, prose))
                around = (*capital.before[:3], capital.after)
                evidence.strange += sum(_is_strange(word, lang) for word in around if word)
                sides = ((capital.left,), (capital.right,), capital.partners)
                for company, others in zip(evidence.company, sides, strict=True):
                    company += [names[other.start] for other in others if other]
    return uses, pooled


@lru_cache(maxsize=1 << 16)
def _is_strange(word: str, lang: str) -> bool:
    entry = look_up(word, lang)
    return len(word) > 1 and (entry is None or max(entry.common, entry.capitalised) < 3)


def _uses(
    texts: Sequence[str], lang: str, name_map: NameMap, lower_case: Counter[str]
) -> list[list[Use]]:
    scanned = [scan(text, lang, lower_case) for text in texts]
    # A word in capitals stands for however the text writes it elsewhere.
    quiet = {c.word.lower(): c.word for each in scanned for c in each if not c.shouted}
    present = set(quiet.values())
    uses: list[list[Use]] = []
    stems: dict[tuple[str, bool], tuple[str, str]] = {}
    for text, capitals in zip(texts, scanned, strict=True):
        uses.append([])
        for capital in capitals:
            cues, word = cues_of(capital, lang), capital.word
            if capital.shouted:
                written = text[capital.start : capital.end]
                listed = written in name_map.kinds or written in name_map.kept
                word = written if listed else quiet.get(word.lower(), word)
            plural = lang == "en" and (Cue.DETERMINED in cues or capital.tail[:1] in ("'", "’"))
            if (word, plural) not in stems:
                stems[word, plural] = split_ending(word, plural, lang, present, name_map)
            uses[-1].append(Use(capital, cues, *stems[word, plural]))
    return uses
