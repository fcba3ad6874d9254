"""The name map: which name becomes which, as a file that users review and edit."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

from samehand.text.names.results import Kind

SCHEMA = 1
SECTIONS: dict[str, Kind] = {"people": "person", "places": "place", "terms": "term"}


@dataclass(frozen=True)
class NameMap:
    """Names with their replacements. An empty replacement is chosen when the name is met.

    `keep` lists words that never change. `ordinary` lists words that the pooled text showed to be
    no names; they change only where the context insists, as after a title.
    """

    language: str = ""
    people: Mapping[str, str] = field(default_factory=dict)
    places: Mapping[str, str] = field(default_factory=dict)
    terms: Mapping[str, str] = field(default_factory=dict)
    keep: frozenset[str] = frozenset()
    ordinary: frozenset[str] = frozenset()

    @classmethod
    def load(cls, path: str | Path) -> "NameMap":
        """Read a .yaml, .toml or .json file. An InputError names the line at fault."""
        from samehand.text.names.map_file import read_map

        return read_map(Path(path))

    def save(self, path: str | Path) -> None:
        """Write the map in the format that the suffix names."""
        from samehand.text.names.map_file import write_map

        write_map(self, Path(path))

    def as_data(self) -> dict[str, Any]:
        return {
            "schema": SCHEMA,
            "language": self.language,
            "keep": sorted(self.keep),
            **{section: dict(sorted(getattr(self, section).items())) for section in SECTIONS},
            "ordinary": sorted(self.ordinary),
        }

    @cached_property
    def digest(self) -> str:
        """SHA-256 of the content, whatever the file's format, order or comments."""
        return hashlib.sha256(json.dumps(self.as_data()).encode("ascii")).hexdigest()

    def __hash__(self) -> int:
        return hash(self.digest)

    @cached_property
    def kinds(self) -> dict[str, Kind]:
        """Every name that is to change."""
        return {
            name: kind
            for section, kind in SECTIONS.items()
            for name in getattr(self, section)
            if name not in self.kept
        }

    @cached_property
    def replacements(self) -> dict[str, str]:
        entries = {**self.people, **self.places, **self.terms}
        return {name: new for name, new in entries.items() if new and name not in self.kept}

    @cached_property
    def kept(self) -> frozenset[str]:
        """`keep`, and the names that are mapped to themselves."""
        entries = {**self.people, **self.places, **self.terms}
        return self.keep | {name for name, new in entries.items() if name == new}
