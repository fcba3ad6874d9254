"""Find names in Chinese: tag each character, then pool every use of each likely name."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from samehand.text.names.chinese_forms import is_rank, is_surname, known_kind, role_of, split_person
from samehand.text.names.chinese_reading import LETTERED, Tagged, Use
from samehand.text.names.chinese_script import fold
from samehand.text.names.lexicon import lists, word_set
from samehand.text.names.name_map import NameMap
from samehand.text.names.results import Findings, Hit

ACCEPTED, SURE, DOUBTFUL = 0.55, 0.8, 0.35
# How a use's own belief, and what is known of its string, bear on the pooled belief.
OWN, RECURRING, BEST = 0.1, 0.12, 1.6
RARE, ORDINARY = 0.25, 0.5


def find(texts: Sequence[str], name_map: NameMap) -> Findings:
    tagged, findings = Tagged(texts), Findings([[] for _ in texts])
    guesses = set(tagged.guesses())
    listed = {*name_map.kinds, *name_map.kept}
    names = {name for _, name in guesses if not _is_address(name) or is_surname(name[0])} | listed
    rated: list[tuple[float, float, Use]] = []
    found = tagged.uses({name for name in names if len(name) > 1})
    longer = {name: tagged.completed(uses) for name, uses in found.items() if name not in listed}
    longer = {name: full for name, full in longer.items() if full != name}
    completed = set(longer.values())
    found = {n: uses for n, uses in found.items() if n not in longer}
    for name, uses in (found | tagged.uses(completed)).items():
        beliefs = _beliefs(name, uses, tagged, name_map)
        exact = sum(use.exact for use in uses) / len(uses)
        # Of rival readings, one in the map wins, and a longer one in the map wins over a shorter.
        bonus = (
            (name in completed) + 0.3 * len(name) * (name in listed) + 9 * (name in name_map.kept)
        )
        rated += [(exact + u.exact + bonus, b, u) for u, b in zip(uses, beliefs, strict=True)]
        if len(uses) > 3 and max(beliefs) < ACCEPTED < max(use.inside for use in uses):
            findings.ordinary.add(name)
    people = {use.name for _, belief, use in rated if belief > ACCEPTED}
    rated += _given_names(tagged, people, name_map)
    people |= name_map.people.keys() & set(tagged.text)
    rated += _single_characters(tagged, guesses, people, name_map)

    chosen = _without_overlaps(rated)
    by_name = defaultdict(list)
    for _, use in chosen:
        by_name[use.name].append(use)
    for name, uses in by_name.items():
        kind = name_map.kinds.get(name) or known_kind(name) or tagged.kind(uses)
        findings.roles[name] = role_of(name, kind, tagged.is_female(uses))
    starts = np.cumsum([0, *(len(text) + 2 for text in texts)])
    for belief, use in chosen:
        if use.name not in name_map.kept:
            start, last = tagged.offsets[[use.start, use.start + len(use.name) - 1]]
            index = int(starts.searchsorted(start, "right")) - 1
            span = int(start - starts[index]), int(last + 1 - starts[index])
            doubt = "little shows whether this is a name" if belief < SURE else ""
            findings.hits[index].append(Hit(*span, use.name, "", belief > ACCEPTED, doubt))
    return findings


def _beliefs(name: str, uses: Sequence[Use], tagged: Tagged, name_map: NameMap) -> list[float]:
    if name in name_map.kinds or name in name_map.kept:
        # 子君 is not in 孩子君子: a listed name yields where it straddles other words.
        return [0 if use.inside < 0.1 and tagged.cuts_a_word(use) else 1 for use in uses]
    pooled = _pooled(name, uses, tagged) - 0.4 * (name in name_map.ordinary)
    return [
        use.inside
        if use.inside < 0.1 and tagged.cuts_a_word(use)
        else OWN * use.inside + (1 - OWN) * pooled
        for use in uses
    ]


def _pooled(name: str, uses: Sequence[Use], tagged: Tagged) -> float:
    """The belief that all the uses of a string give it."""
    if LETTERED.fullmatch(name):
        return 1
    inside = sorted((use.inside for use in uses), reverse=True)
    whole = max(use.exact for use in uses) > 0.1
    # A string that recurs, and is taken for a name as often as not, is very likely one.
    belief = sum(inside) / len(uses) * (1 + RECURRING * min(len(uses) - 1, 4))
    if tagged.is_ordinary_word(uses[0]):
        return belief - ORDINARY * (len(uses) < 3)
    if len(uses) > 2 and whole and not tagged.mostly_cuts_words(uses):
        best = inside[: 1 + len(uses) // 3]
        return max(belief, min(BEST * sum(best) / len(best), 1))
    if known_kind(name):
        return belief + 0.3
    return belief - RARE * (len(uses) < 3)


def _given_names(
    tagged: Tagged, people: set[str], name_map: NameMap
) -> Iterator[tuple[float, float, Use]]:
    """Where 沈一鸣 is a name, 一鸣 alone is very likely one."""
    given = {name[-2:] for name in people if len(name) == 3 and split_person(name)[0]}
    for name, uses in tagged.uses(given - people - name_map.kept).items():
        for use in uses:
            if use.inside > 0.02 and not _is_address(name) and not tagged.cuts_a_word(use):
                yield use.exact / 2, use.inside + 0.45, use


def _is_address(name: str) -> bool:
    if fold(name) in word_set("zh", "never", "titles"):
        return True
    return is_rank(name) or (is_rank(name[0]) and fold(name[1:]) in word_set("zh", "titles"))


def _single_characters(
    tagged: Tagged, guesses: set[tuple[int, str]], people: set[str], name_map: NameMap
) -> Iterator[tuple[float, float, Use]]:
    """Surnames alone, as in 老王 and 王先生, and given names of one character."""
    parts = {part for name in people for part in split_person(name) if len(part) == 1}
    guessed = {start for start, name in guesses if len(name) == 1}
    parts |= {
        tagged.text[i] for i in guessed if tagged.inside[i] > SURE and is_surname(tagged.text[i])
    }
    surnames = "".join(sorted(filter(is_surname, parts)))
    addressed = set()
    if surnames:
        titles, surnames = "|".join(lists("zh")["titles"]), fold(surnames)
        forms = f"(?<=[老小阿姓])[{surnames}]|[{surnames}](?={titles})"
        addressed = {match.start() for match in re.finditer(forms, tagged.folded)}
    unusual = {name for name in name_map.kinds if len(name) == 1 and not is_surname(name)}
    for start in (
        guessed | addressed | {i for i, c in enumerate(tagged.text * bool(unusual)) if c in unusual}
    ):
        use = tagged.use(start, tagged.text[start])
        belief = use.inside * (1.2 if use.name in parts else 1 if is_surname(use.name) else 0.6)
        if use.name == "伊" and start not in addressed:  # an old word for "she"
            continue
        # The dictionary has 小王 and 王先生 as words, but also 小时 and 高家.
        only_a_surname = fold(use.name) in word_set("zh", "plain_surnames")
        if start in addressed and (only_a_surname or not tagged.cuts_a_word(use)):
            belief += 0.6 if only_a_surname else 0.4
        yield use.exact, belief, use


def _without_overlaps(rated: list[tuple[float, float, Use]]) -> list[tuple[float, Use]]:
    taken: set[int] = set()
    chosen = []
    for _, belief, use in sorted(rated, key=lambda r: (r[1] > ACCEPTED, r[0], r[2]), reverse=True):
        span = range(use.start, use.start + len(use.name))
        if belief > DOUBTFUL and taken.isdisjoint(span):
            taken.update(span)
            chosen.append((belief, use))
    return sorted(chosen, key=lambda each: each[1].start)
