"""What the two tokens on each side of a capitalised word say, whatever the word is."""

import re
from zlib import crc32

from samehand.text.names.capitals import LETTER
from samehand.text.names.lexicon import summed_weights

BUCKETS = 1 << 17
_TOKEN = re.compile(rf"[{LETTER}]+|\d+|\S")
_MARKS = str.maketrans("“”„«»‹›’‘‚—", '"""""""\'\'\'–', "_*")


def signs(text: str, start: int, end: int) -> list[int]:
    far, near = ("", "", *_TOKEN.findall(text[max(0, start - 48) : start].translate(_MARKS)))[-2:]
    first, second = (*_TOKEN.findall(text[end : end + 48].translate(_MARKS)), "", "")[:2]
    shapes = "".join(map(_shape, (far, near, first, second)))
    plural = text[end - 1] if text[end - 1] in "sn" else ""
    return [
        crc32(f"{place}{sign}".encode("utf-8", "replace")) % BUCKETS
        for place, sign in enumerate(
            (
                near,
                far,
                first,
                second,
                f"{far} {near}",
                f"{first} {second}",
                f"{near} {shapes[2]}",
                f"{shapes[1]} {first}",
                f"{near} {plural}",
                f"{first} {plural}",
                f"{far} {shapes[1]}{near[-2:]}",
                f"{shapes[1]}{near[-3:]}",
                f"{shapes[2]}{first[-2:]}",
                shapes,
            )
        )
    ]


def _shape(token: str) -> str:
    if token[:1].isalpha():
        return "A" if token[0].isupper() else "a"
    return "0" if token.isdigit() else token or " "


def setting_odds(text: str, start: int, end: int, lang: str) -> float:
    """The log odds that a word which stands here is a name."""
    return summed_weights(f"{lang}-surroundings.xz", signs(text, start, end)) / 8
