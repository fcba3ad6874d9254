"""What an agent is shown of a skill, and how its text is recognised in a log."""

import contextlib
import re
from collections.abc import Iterator
from pathlib import Path

import yaml

from samehand.errors import InputError
from samehand.text.decoding import read_text

_FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\r?\n(.*?)\r?\n---", re.DOTALL)
_DESCRIPTION = re.compile(r"^description:[ \t]*(.*(?:\r?\n[ \t]+.*)*)", re.MULTILINE)
# A word, or a character of a script that has no spaces. Digits are left out, as tools number lines.
_TOKEN = re.compile(r"[぀-ヿ㐀-鿿]|[^\W\d_぀-ヿ㐀-鿿]+")
_RUN = 10  # so many tokens in a row are a quotation, not a coincidence
_LARGEST_TEXT_BYTES = 500_000


def description(skill: Path) -> str:
    front = _FRONT_MATTER.match(read_text(skill / "SKILL.md"))
    found = _DESCRIPTION.search(front[1]) if front else None
    if found is None:
        return ""
    # Real skills leave colons unquoted, which YAML refuses and agent programs accept.
    with contextlib.suppress(yaml.YAMLError):
        return " ".join(str(yaml.load(found[0], yaml.BaseLoader)["description"]).split())
    return " ".join(found[1].split())


class SkillText:
    """Recognises quotations of a skill, however they were wrapped or numbered."""

    def __init__(self, skill: Path, request: str) -> None:
        runs = {run for text in _texts(skill) for run in _runs(text)}
        self._runs = runs - set(_runs(request))

    def quoted_in(self, text: str) -> bool:
        return not self._runs.isdisjoint(_runs(text))


def _texts(skill: Path) -> Iterator[str]:
    for file in skill.rglob("*"):
        if file.is_file() and file.stat().st_size <= _LARGEST_TEXT_BYTES:
            with contextlib.suppress(InputError):
                yield read_text(file)


def _runs(text: str) -> Iterator[int]:
    tokens = _TOKEN.findall(text.casefold())
    return map(hash, zip(*(tokens[start:] for start in range(_RUN)), strict=False))
