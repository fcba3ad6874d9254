"""Find proper names and swap them, leaving every other character as it was."""

from samehand.text.names.name_map import NameMap
from samehand.text.names.results import Mention, Swap, Transposition, Unsure
from samehand.text.names.transposition import build_name_map, find_names, transpose

__all__ = [
    "Mention",
    "NameMap",
    "Swap",
    "Transposition",
    "Unsure",
    "build_name_map",
    "find_names",
    "transpose",
]
