"""Find names in Chinese."""

import re
from collections.abc import Sequence

import rjieba

from samehand.text.names.chinese_forms import role_of
from samehand.text.names.name_map import NameMap
from samehand.text.names.results import Findings, Hit, Kind


def find(texts: Sequence[str], name_map: NameMap) -> Findings:
    kinds: dict[str, Kind] = {}
    for text in texts:
        for word, tag in rjieba.tag(text):
            if tag[:2] in ("nr", "ns") and len(word) > 1 and word not in name_map.kept:
                kinds[word] = "place" if tag == "ns" else "person"
    kinds |= {name: kind for name, kind in name_map.kinds.items() if len(name) > 1}
    pattern = re.compile("|".join(map(re.escape, sorted(kinds, key=len)[::-1])) or "(?!)")
    hits = [[Hit(*m.span(), m[0]) for m in pattern.finditer(text)] for text in texts]
    return Findings(hits, {h.name: role_of(h.name, kinds[h.name]) for each in hits for h in each})
