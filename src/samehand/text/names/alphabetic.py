"""Find names in English, German and French, and those in Latin letters in Chinese."""

from collections import Counter
from collections.abc import Sequence

from samehand.text.names.cues import Cue
from samehand.text.names.evidence import Evidence, Use, alphabet_of, gather
from samehand.text.names.name_map import NameMap
from samehand.text.names.one_use import weigh_use
from samehand.text.names.results import Findings, Hit
from samehand.text.names.roles import role_of
from samehand.text.names.weighing import SURE, kinds_of, weigh_words

_ONE_CUE, _WORTH_A_LOOK = 4.0, -1.5


def find(texts: Sequence[str], prose: str, name_map: NameMap) -> Findings:
    lang = alphabet_of(prose)
    uses, evidence = gather(texts, prose, name_map)
    own_weights = weigh_words(evidence, prose)
    weights = {n: _with_map(weight, evidence[n], name_map) for n, weight in own_weights.items()}
    names = [evidence[name] for name, weight in weights.items() if weight > 0]
    findings = Findings()
    for each, kind in zip(names, kinds_of(names, prose), strict=True):
        findings.roles[each.word] = role_of(each, name_map.kinds.get(each.word, kind), lang)
    refuted = [e for n, e in evidence.items() if weights[n] < -SURE and n not in name_map.kept]
    findings.ordinary = _tempting(refuted, prose)
    weighed = [
        [
            (use, weigh_use(use.capital, use.cues, evidence[use.name], lang))
            for use in own
            if weights[use.name] > _WORTH_A_LOOK
        ]
        for own in uses
    ]
    # If a word's uses, taken together, make it a name, they cannot all be the ordinary word.
    passed = {use.name for own in weighed for use, here in own if here > 0}
    vouched = {name for name, weight in own_weights.items() if weight > 0} - passed
    for own in weighed:
        hits = (_hit(u, weights[u.name], 1 if u.name in vouched else here) for u, here in own)
        findings.hits.append([hit for hit in hits if hit.accepted or hit.doubt])
    return findings


def _with_map(weight: float, evidence: Evidence, name_map: NameMap) -> float:
    if evidence.word in name_map.kinds or evidence.word in name_map.kept:
        return 9 if evidence.word in name_map.kinds else -9
    doubted = evidence.word in name_map.ordinary and not evidence.cues[Cue.HONORIFIC]
    return weight - _ONE_CUE * doubted


def _tempting(words: list[Evidence], prose: str) -> set[str]:
    """The frequent words of which one plain use, seen alone, would pass for a name."""
    once = Counter([Cue.SEEN, Cue.QUIET, Cue.INSIDE, Cue.BARE])
    alone = {
        each.word: Evidence(each.word, each.entry, 0, once, [max(each.settings)])
        for each in words
        if each.cues[Cue.QUIET] > 2
    }
    return {word for word, weight in weigh_words(alone, prose).items() if weight > 0}


def _hit(use: Use, weight: float, here: float) -> Hit:
    doubt = ""
    if weight < SURE and here > -SURE:
        doubt = "little shows whether this is a name"
    elif abs(here) < SURE:
        doubt = "a name elsewhere, but also an ordinary word"
    accepted = weight > 0 and here > 0
    return Hit(use.capital.start, use.capital.end, use.name, use.ending, accepted, doubt)
