"""Find names in Chinese: tag the text, then weigh each use of a possible name beside the others."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import exp
from typing import NamedTuple

import numpy as np

from samehand.text.names.chinese_features import Features
from samehand.text.names.chinese_forms import is_surname, is_title, known_kind, role_of
from samehand.text.names.chinese_reading import LETTERED, Tagged, Use
from samehand.text.names.forest import log_odds
from samehand.text.names.name_map import NameMap
from samehand.text.names.results import Findings, Hit

DOUBTFUL, ACCEPTED, ADDRESSED, SURE = 0.25, 0.5, 0.6, 0.8
ORDINARY, PER_CHARACTER = 0.49, 0.15
# In log odds. A surname gets less, since every full name brings its surname into the map.
LISTED_CHARACTER = {False: 3.0, True: 1.0}


class Reading(NamedTuple):
    belief: float
    use: Use
    name: str


def find(texts: Sequence[str], name_map: NameMap) -> Findings:
    tagged, findings = Tagged(texts), Findings([[] for _ in texts])
    found = tagged.candidates(name_map.kinds.keys() | name_map.kept)
    chosen = _without_overlaps(list(_readings(tagged, found, name_map)))
    by_name = defaultdict(list)
    for reading in chosen:
        by_name[reading.name].append(reading)
    for name, readings in by_name.items():
        uses = [reading.use for reading in readings]
        kind = name_map.kinds.get(name) or known_kind(name) or tagged.kind(uses)
        findings.roles[name] = role_of(name, kind, tagged.is_female(uses))
    _note_what_is_seldom_a_name(findings, found, chosen)
    starts = np.cumsum([0, *(len(text) + 2 for text in texts)])
    for belief, use, name in chosen:
        if name not in name_map.kept:
            start, last = tagged.offsets[[use.start, use.end - 1]]
            index = int(starts.searchsorted(start, "right")) - 1
            span = int(start - starts[index]), int(last + 1 - starts[index])
            doubt = "little shows whether this is a name" if belief < SURE else ""
            findings.hits[index].append(Hit(*span, name, "", belief > ACCEPTED, doubt))
    return findings


def _readings(tagged: Tagged, found: dict[str, list[Use]], name_map: NameMap) -> Iterator[Reading]:
    features = Features(tagged, found, name_map.kinds.keys())
    odds = iter(log_odds("zh-choice", list(features.rows())))
    for name, uses in found.items():
        # One character is in too many words to be changed wherever it stands, even if listed.
        listed = len(name) == 1 and name in name_map.kinds and name not in name_map.ordinary
        lift = LISTED_CHARACTER[is_surname(name)] * listed
        beliefs = [1 / (1 + exp(-next(odds) - lift)) for _ in uses]
        for use, belief in zip(uses, beliefs, strict=True):
            yield Reading(_overruled(belief, name, use, tagged, name_map), use, name)


def _overruled(belief: float, name: str, use: Use, tagged: Tagged, name_map: NameMap) -> float:
    """Of rival readings, one that is kept wins, and then one in the map."""
    if name in name_map.kept and len(name) > 1:
        return 3
    if name in name_map.kinds and len(name) > 1:
        # 子君 is not in 孩子君子: a listed name yields where it straddles other words.
        return belief if use.inside < 0.1 and tagged.cuts_a_word(use) else SURE + belief / 5
    if LETTERED.fullmatch(name):
        return 1
    if len(name) == 1 and use.start in tagged.addressed:
        return max(belief, ADDRESSED)
    if is_title(name):
        return 0
    return belief - ORDINARY * (name in name_map.ordinary)


def _rank(reading: Reading) -> tuple[bool, float, Use]:
    """Of two accepted readings the longer is likelier: 樊家树, though 家树 is listed."""
    return (
        reading.belief > ACCEPTED,
        reading.belief + PER_CHARACTER * len(reading.name),
        reading.use,
    )


def _without_overlaps(readings: list[Reading]) -> list[Reading]:
    taken: set[int] = set()
    chosen = []
    for reading in sorted((r for r in readings if r.belief > DOUBTFUL), key=_rank, reverse=True):
        span = range(reading.use.start, reading.use.end)
        if taken.isdisjoint(span):
            taken.update(span)
            chosen.append(reading)
    return sorted(chosen, key=lambda reading: reading.use.start)


def _note_what_is_seldom_a_name(
    findings: Findings, found: dict[str, list[Use]], chosen: list[Reading]
) -> None:
    """An entry in the map would change every use of such a string."""
    named = {i: r.name for r in chosen if r.belief > ACCEPTED for i in range(*r.use[:2])}
    for name, uses in found.items():
        readings = [named.get(use.start) or named.get(use.end - 1) for use in uses]
        accepted, refused = readings.count(name), readings.count(None)
        if len(name) > 1 and 0 < accepted < refused:
            findings.passing.add(name)
        tempting = max(use.exact for use in uses) > ACCEPTED
        if len(name) > 1 and tempting and not accepted and refused > 3:
            findings.ordinary.add(name)
