"""Find names in English, German and French."""

from collections import Counter, defaultdict
from collections.abc import Sequence, Set
from typing import NamedTuple

from samehand.text.names.capitals import Capital, scan
from samehand.text.names.cues import Cue, cues_of
from samehand.text.names.lexicon import look_up, word_set
from samehand.text.names.name_map import NameMap
from samehand.text.names.results import Findings, Hit
from samehand.text.names.roles import role_of
from samehand.text.names.spelling import describe
from samehand.text.names.weighing import SURE, Evidence, weigh_use, weigh_words

_GERMAN_ENDINGS = ("s", "ns", "ens", "n", "en", "sche", "schen", "scher", "sches", "schem")
_GERMAN_HEADS = ("straße", "strasse", "gasse", "platz", "allee")
_ONE_CUE = 4.0


class Use(NamedTuple):
    capital: Capital
    cues: set[Cue]
    name: str
    ending: str


def gather(
    texts: Sequence[str], lang: str, name_map: NameMap
) -> tuple[list[list[Use]], dict[str, Evidence]]:
    """Every capitalised word of each text, and all that the texts together say about it."""
    lower_case: Counter[str] = Counter()
    scanned = [scan(text, lang, lower_case) for text in texts]
    # A word in capitals stands for however the text writes it elsewhere.
    quiet = {c.word.lower(): c.word for each in scanned for c in each if not c.shouted}
    present = set(quiet.values())
    pooled: defaultdict[str, Counter[Cue]] = defaultdict(Counter)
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
                stems[word, plural] = _stem(word, plural, lang, present, name_map)
            name, ending = stems[word, plural]
            pooled[name].update(
                cues - {Cue.DETERMINED, Cue.AFTER_ARTICLE} | {Cue.INFLECTED} if ending else cues
            )
            uses[-1].append(Use(capital, cues, name, ending))
    return uses, {
        name: Evidence(name, describe(name, lang), cues, lower_case[name.lower()])
        for name, cues in pooled.items()
    }


def find(texts: Sequence[str], lang: str, name_map: NameMap) -> Findings:
    uses, evidence = gather(texts, lang, name_map)
    findings = Findings()
    weights = _weigh(evidence, lang, name_map)
    findings.roles = {n: role_of(evidence[n], lang) for n, weight in weights.items() if weight > 0}
    refuted = [e for n, e in evidence.items() if weights[n] < -SURE and n not in name_map.kept]
    findings.ordinary = _tempting(refuted, lang)
    for each in uses:
        hits = (
            _hit(capital, cues, evidence[name], ending, weights[name], lang)
            for capital, cues, name, ending in each
            if weights[name] > -1.5
        )
        findings.hits.append([hit for hit in hits if hit.accepted or hit.doubt])
    return findings


def _weigh(evidence: dict[str, Evidence], lang: str, name_map: NameMap) -> dict[str, float]:
    weights = dict(zip(evidence, weigh_words(list(evidence.values()), lang), strict=True))
    for name in weights:
        if name in name_map.kinds or name in name_map.kept:
            weights[name] = 9 if name in name_map.kinds else -9
        elif name in name_map.ordinary and not evidence[name].cues[Cue.HONORIFIC]:
            weights[name] -= _ONE_CUE
    return weights


def _tempting(words: list[Evidence], lang: str) -> set[str]:
    """The frequent words of which one plain use, seen alone, would pass for a name."""
    once = Counter([Cue.SEEN, Cue.QUIET, Cue.INSIDE, Cue.BARE])
    alone = [e._replace(cues=once, lower_case=0) for e in words if e.cues[Cue.QUIET] > 2]
    return {e.word for e, weight in zip(alone, weigh_words(alone, lang), strict=True) if weight > 0}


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
    street = lang == "de" and word.endswith(_GERMAN_HEADS)
    if lang == "de" and _is_genitive(word, present):
        return word[:-1], "s"
    if entry and not street and (entry.sort == "d" or (entry.common > 1 and entry.proper < 4)):
        return word, ""
    endings = (*_GERMAN_ENDINGS, *_GERMAN_HEADS) if lang == "de" else ("s", "es") * plural
    if lang == "de" and word in word_set(lang, "male", "female", "country"):
        return word, ""  # Andreas is no genitive of Andrea.
    splits = [
        (stem, ending)
        for ending in endings
        if len(word) > len(stem := word.removesuffix(ending)) > 2
        if stem.lower() not in word_set(lang, "never")
    ]
    for stem, ending in splits:
        if stem in name_map.kinds or stem in name_map.kept:
            return stem, ending
    # The shortest stem first: Mariens belongs to Marie, even where Marien occurs too.
    splits.sort(key=lambda split: (split[0] not in present, len(split[0])))
    for stem, ending in splits:
        known = describe(stem, lang)
        listed = known.sort != "?" and lang == "de" and entry is None and ending[0] == "s"
        given = known.sort in "mf" and known.attested and lang == "de" and entry is None
        named = street and ending in _GERMAN_HEADS and not known.common and known.sort != "?"
        if named or (known.proper > 5 and (stem in present or listed or given)):
            return stem, ending
    return word, ""


def _is_genitive(word: str, present: Set[str]) -> bool:
    """Europas is frequent enough to have an entry of its own, which looks like a word's."""
    if not word.endswith("s") or len(word) < 4 or word in word_set("de", "male", "female"):
        return False
    entry, stem = describe(word, "de"), describe(word[:-1], "de")
    if entry.attested or entry.noun > 4 or "d" in (entry.sort, stem.sort) or stem.noun > 4:
        return False
    if word[:-1].lower() in word_set("de", "never", "titles", "generic"):
        return False
    known = stem.attested and not stem.common and stem.proper > 6
    return bool(known or (word[:-1] in present and stem.common < 3 and not stem.noun))
