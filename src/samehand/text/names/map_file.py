"""Reading and writing a name map."""

import json
import unicodedata
from pathlib import Path
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from samehand.errors import InputError
from samehand.text import structured
from samehand.text.language import normalise_language
from samehand.text.names.name_map import SCHEMA, SECTIONS, NameMap

LONGEST_NAME = 100
_GUIDE = """\
# Each entry under people, places and terms is a name and its replacement.
# Change a replacement, or add a name; leave its replacement empty to have one chosen.
# To leave a word unchanged, list it under keep: a name that is only deleted is found again.
"""


def tidy(name: Any) -> Any:
    if not isinstance(name, str):
        return name
    return " ".join(unicodedata.normalize("NFC", name).split())


def _listed(value: Any) -> Any:
    if isinstance(value, str):
        return [word for word in value.replace("，", ",").split(",") if word.strip()]
    return [] if value is None else value


_Name = Annotated[
    str, StringConstraints(min_length=1, max_length=LONGEST_NAME), BeforeValidator(tidy)
]
_Replacement = Annotated[
    str,
    StringConstraints(max_length=LONGEST_NAME),
    BeforeValidator(lambda new: "" if new is None else tidy(new)),
]
_Entries = Annotated[
    dict[_Name, _Replacement], BeforeValidator(lambda value: {} if value is None else value)
]
_Words = Annotated[list[_Name], BeforeValidator(_listed)]


class _MapFile(BaseModel):
    model_config = ConfigDict(extra="forbid")

    version: int = Field(SCHEMA, alias="schema")
    language: str | None = None
    keep: _Words = []
    people: _Entries = {}
    places: _Entries = {}
    terms: _Entries = {}
    ordinary: _Words = []


def read_map(path: Path) -> NameMap:
    located = structured.load_data(path)
    version = located.data.get("schema") if isinstance(located.data, dict) else None
    if isinstance(version, int) and version > SCHEMA:
        raise InputError(
            f"{path} is a name map of schema {version}, and this samehand reads up to {SCHEMA}. "
            "Upgrade samehand."
        )
    saved = structured.validate(located, _MapFile, str(path))
    seen: dict[str, str] = {}
    for section in SECTIONS:
        for name in getattr(saved, section):
            if seen.setdefault(name, section) != section:
                line = located.line_of((section, name))
                raise InputError(
                    f"{path}{f', line {line}' if line else ''}: {name!r} is under both "
                    f"{seen[name]} and {section}. Delete one of the two."
                )
    return NameMap(
        normalise_language(saved.language) if saved.language else "",
        saved.people,
        saved.places,
        saved.terms,
        frozenset(saved.keep),
        frozenset(saved.ordinary),
    )


def check_suffix(path: Path) -> None:
    if path.suffix.lower() not in (".json", ".toml", ".yaml", ".yml"):
        raise InputError(
            f"A name map is a .yaml, .toml or .json file, and {path} is none. Rename it."
        )


def write_map(name_map: NameMap, path: Path) -> None:
    check_suffix(path)
    text = _render(name_map.as_data(), path)
    # The map holds the user's edits, so a failed write must leave the old file whole.
    target = path.resolve()
    draft = target.with_name(f".{target.name}.new")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(text, encoding="utf-8", newline="\n")
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Name another place.") from error


def _render(data: dict[str, Any], path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix == ".json":
        return json.dumps(data, ensure_ascii=False, indent=2) + "\n"
    if suffix == ".toml":
        import tomlkit

        return _GUIDE + tomlkit.dumps(dict(sorted(data.items(), key=lambda i: i[0] in SECTIONS)))
    import yaml

    # An empty section is written bare, so that an entry can be typed under it.
    blocks = (
        yaml.safe_dump({key: value}, allow_unicode=True) if value else f"{key}:\n"
        for key, value in data.items()
    )
    return _GUIDE + "".join(blocks)
