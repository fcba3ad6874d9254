"""Find names in English, German and French."""

from collections import Counter, defaultdict
from collections.abc import Sequence, Set

from samehand.text.names.capitals import Capital, scan
from samehand.text.names.cues import Cue, cues_of
from samehand.text.names.lexicon import look_up, word_set
from samehand.text.names.name_map import NameMap
from samehand.text.names.results import Findings, Hit
from samehand.text.names.spelling import describe
from samehand.text.names.weighing import SURE, Evidence, role_of, weigh_use, weigh_word

_GERMAN_ENDINGS = ("s", "ns", "ens", "n", "en", "sche", "schen", "scher", "sches", "schem")
_GERMAN_HEADS = ("straße", "strasse", "gasse", "platz", "allee")
_ONE_CUE = 3.0


def find(texts: Sequence[str], lang: str, name_map: NameMap) -> Findings:
    lower_case: Counter[str] = Counter()
    scanned = [scan(text, lang, lower_case) for text in texts]
    # A word in capitals stands for however the text writes it elsewhere.
    quiet = {c.word.lower(): c.word for each in scanned for c in each if not c.shouted}
    present = set(quiet.values())
    pooled: defaultdict[str, Counter[Cue]] = defaultdict(Counter)
    uses: list[list[tuple[Capital, set[Cue], str, str]]] = []
    stems: dict[tuple[str, bool], tuple[str, str]] = {}
    for text, capitals in zip(texts, scanned, strict=True):
        uses.append([])
        for capital in capitals:
            cues, word = cues_of(capital, lang), capital.word
            if capital.shouted:
                written = text[capital.start : capital.end]
                word = written if written in name_map.kinds else quiet.get(word.lower(), word)
            plural = lang == "en" and (Cue.DETERMINED in cues or capital.tail[:1] in ("'", "’"))
            if (word, plural) not in stems:
                stems[word, plural] = _stem(word, plural, lang, present, name_map)
            name, ending = stems[word, plural]
            pooled[name].update(cues - {Cue.DETERMINED} if ending else cues)
            uses[-1].append((capital, cues, name, ending))

    findings = Findings()
    evidence = {
        name: Evidence(name, describe(name, lang), cues, lower_case[name.lower()])
        for name, cues in pooled.items()
    }
    weights = {name: _weigh(each, lang, name_map) for name, each in evidence.items()}
    for name, weight in weights.items():
        if weight > 0:
            findings.roles[name] = role_of(evidence[name], lang)
        elif weight < -1 and name not in name_map.kept and _tempting(evidence[name], lang):
            findings.ordinary.add(name)
    for each in uses:
        hits = (
            _hit(capital, cues, evidence[name], ending, weights[name], lang)
            for capital, cues, name, ending in each
            if weights[name] > -1
        )
        findings.hits.append([hit for hit in hits if hit.accepted or hit.doubt])
    return findings


def _weigh(evidence: Evidence, lang: str, name_map: NameMap) -> float:
    if evidence.word in name_map.kept:
        return -9
    if evidence.word in name_map.kinds:
        return 9
    return weigh_word(evidence, lang) - _ONE_CUE * (evidence.word in name_map.ordinary)


def _tempting(evidence: Evidence, lang: str) -> bool:
    """Whether one plain use of the word, seen alone, would pass for a name."""
    alone = Counter([Cue.SEEN, Cue.QUIET, Cue.INSIDE, Cue.BARE])
    often = evidence.cues[Cue.QUIET] > 2
    return often and weigh_word(evidence._replace(cues=alone, lower_case=0), lang) > 0


def _hit(
    capital: Capital, cues: set[Cue], evidence: Evidence, ending: str, weight: float, lang: str
) -> Hit:
    here = weigh_use(capital, cues, evidence, lang)
    doubt = ""
    if weight < SURE and here > -SURE:
        doubt = "little shows whether this is a name"
    elif abs(here) < SURE:
        doubt = "a name elsewhere, but also an ordinary word"
    return Hit(capital.start, capital.end, evidence.word, ending, weight > 0 and here > 0, doubt)


def _stem(
    word: str, plural: bool, lang: str, present: Set[str], name_map: NameMap
) -> tuple[str, str]:
    """Split off the ending of "the Bennets", "Karls" or "Eduarden"."""
    if word in name_map.kinds or word in name_map.kept:
        return word, ""
    entry = look_up(word, lang)
    if entry and (entry.sort == "d" or (entry.common > 1 and entry.proper < 4)):
        return word, ""
    endings = (*_GERMAN_ENDINGS, *_GERMAN_HEADS) if lang == "de" else ("s", "es") * plural
    for ending in endings:
        stem = word.removesuffix(ending)
        if stem == word or len(stem) < 3 or stem.lower() in word_set(lang, "never"):
            continue
        if stem in name_map.kinds or stem in name_map.kept:
            is_name = True
        else:
            known = describe(stem, lang)
            listed = known.sort != "?" and lang == "de" and entry is None and ending != "n"
            is_name = known.proper > 5 and (stem in present or listed)
        # Andreas is no genitive of Andrea.
        own_name = lang == "de" and word in word_set(lang, "male", "female", "country")
        if is_name and not own_name:
            return stem, ending
    return word, ""
