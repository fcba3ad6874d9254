"""How a skill's text is recognised in a log."""

import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from samehand.bench.skill import read_skill
from samehand.errors import InputError

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
# A word, or a character of a script that has no spaces. Digits are left out, as tools number lines.
_TOKEN = re.compile(rf"[{_UNSPACED}]|[^\W\d_{_UNSPACED}]+")
_RUN = 10  # so many tokens in a row are a quotation, not a coincidence


class SkillText:
    """Recognises quotations of a skill, however they were wrapped or numbered."""

    def __init__(self, text: str, request: str) -> None:
        self._runs, self._shared = _all_runs(text), set(_runs(request))

    def quoted_in(self, text: str) -> bool:
        return bool(self._runs.intersection(_runs(text)) - self._shared)


def skill_text(folder: Path, request: str) -> SkillText:
    try:
        return SkillText(read_skill(folder).text, request)
    except InputError:  # with no sandbox, an agent can remove the skill or break it
        return SkillText("", request)


@lru_cache(maxsize=2)
def _all_runs(text: str) -> frozenset[int]:
    return frozenset(_runs(text))


def _runs(text: str) -> Iterator[int]:
    tokens = _TOKEN.findall(text.casefold())
    return map(hash, zip(*(tokens[start:] for start in range(_RUN)), strict=False))
