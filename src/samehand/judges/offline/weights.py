"""One language's fitted weights, stored as plain arrays."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samehand.errors import InputError
from samehand.judges.offline.lexicon import Lexicon

FOLDER = Path(__file__).with_name("fitted")
Arrays = Mapping[str, NDArray[Any]]


def lexicon_of(arrays: Arrays, lang: str) -> Lexicon:
    words, openers, capitals = (arrays[name].tolist() for name in ("words", "openers", "capitals"))
    return Lexicon(lang, words, openers, capitals, dict(arrays["simplified"].tolist()))


def load(lang: str) -> Arrays:
    path = FOLDER / f"{lang}.npz"
    if not path.is_file():
        raise InputError(f"The offline judge has no weights for '{lang}'. Use a model judge.")
    with np.load(path, allow_pickle=False) as stored:
        return dict(stored)


def digest(arrays: Arrays) -> str:
    """What the weights' version is made from."""
    content = b"".join(arrays[name].tobytes() for name in sorted(arrays))
    return hashlib.sha256(content).hexdigest()[:10]
