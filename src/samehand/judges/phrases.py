"""The judges' wording in each language."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Any

from samehand.text.language import LANGUAGES


@cache
def phrases(lang: str) -> dict[str, Any]:
    """Languages with no file of their own are asked about in English."""
    name = lang if lang in LANGUAGES else "en"
    return tomllib.loads((files("samehand.judges") / "prompts" / f"{name}.toml").read_text("utf-8"))
