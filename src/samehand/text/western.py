"""Quick ways through text in the Western European alphabets, with their typography.

Such text fits in Windows-1252, a byte a character. There a table sorts the characters ten times as
fast as a pattern does. Any other text is left to the pattern.
"""

import re

_CODEC = "cp1252"
_CHARACTERS = bytes(range(256)).decode(_CODEC, "replace")


def as_bytes(text: str) -> bytes | None:
    """None if the text is not Western."""
    try:
        return text.encode("ascii" if text.isascii() else _CODEC)
    except UnicodeEncodeError:
        return None


def bytes_matching(pattern: str) -> bytes:
    """The bytes of the characters that the pattern matches, each on its own."""
    matches = re.compile(pattern).fullmatch
    return bytes(byte for byte, character in enumerate(_CHARACTERS) if matches(character))


def spacing_all_but(pattern: str) -> bytes:
    """A table for `words`, in which the characters that the pattern matches are the letters."""
    letters = bytes_matching(pattern)
    return bytes(byte if byte in letters else ord(" ") for byte in range(256))


def words(data: bytes, table: bytes) -> list[str]:
    spaced = data.translate(table)
    return spaced.decode("ascii" if spaced.isascii() else _CODEC).split()


_SPACES = bytes_matching(r"\s")
_SHAPE = bytes(ord(" " if byte in _SPACES else "x") for byte in range(256))


def shape(data: bytes, without: bytes = b"") -> bytes:
    """A space for each white space, and an x for each other character."""
    return data.translate(_SHAPE, without)


def count_runs(shaped: bytes) -> int:
    return shaped.count(b" x") + shaped.startswith(b"x")
