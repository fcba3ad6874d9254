"""Read the two Chinese corpora that people labelled, and bring their labels to our conventions."""

import re

import numpy as np
import rjieba
from chinese_labels import CHINESE, TITLE, UNKNOWN, trim

from samehand.text.names.chinese_forms import is_foreign, is_rank, is_surname, split_person
from samehand.text.names.chinese_script import fold, word_data

SENTENCE = re.compile(r"[^。!?]{1,150}[。!?]*”?")


def mark(tags, start, end, kind):
    tags[start:end] = 2 + 2 * kind
    tags[start] = 1 + 2 * kind


def newspaper(path):
    """The People's Daily of January 1998, as word/tag pairs. It splits a surname from its name."""
    for line in fold(path.read_text(encoding="utf-8")).splitlines():
        words = [word.rpartition("/")[::2] for word in line.split()]
        text = "".join(word for word, _ in words)
        tags, end, surname = np.zeros(len(text), int), 0, False
        for word, tag in words:
            start, end = end, end + len(word)
            if tag == "nr" and surname:
                tags[start:end] = 2
            elif tag in ("nr", "ns"):
                for part in CHINESE.finditer(text, start, end):
                    mark(tags, *trim(text, *part.span(), tag == "ns"), int(tag == "ns"))
            elif tag in ("nt", "nz") or (tag == "j" and len(word) < 3):
                tags[start:end] = UNKNOWN
            surname = tag == "nr" and not surname and (len(word) == 1 or is_surname(word))
        for sentence in SENTENCE.finditer(text):
            yield sentence[0], tags[slice(*sentence.span())]


def novels(path):
    """MultiGenre-ChineseNovel, a character to a line. It marks 街道 and 少年 as well as names."""
    for block in path.read_text(encoding="utf-8").split("\n\n"):
        rows = [row for line in block.split("\n") if len(row := line.split("\t")) == 2]
        rows = [row for row in rows if len(row[0]) == 1]
        text = fold("".join(character for character, _ in rows))
        letters = "".join(
            tag[2] if tag[0] == "B" else "i" * (tag[0] == "I") or "." for _, tag in rows
        )
        tags = np.zeros(len(text), int)
        for span in re.finditer("[PLO]i*", letters):
            kind = "PLO".index(span[0][0])
            for part in CHINESE.finditer(text, *span.span()):
                start, end = trim(text, *part.span(), kind)
                verdict = is_name(text[start:end], kind, trimmed=(start, end) != part.span())
                if verdict:
                    mark(tags, start, end, kind)
                elif verdict is None:
                    tags[start:end] = UNKNOWN
        if text:
            yield text, tags


def is_name(span, kind, trimmed):
    """None where the span may be a name, a description or both."""
    words = [
        (word, tag[:2] in ("nr", "ns", "nt", "nz") and word not in word_data()["plain"])
        for word, tag in rjieba.tag(span, False)
    ]
    ordinary = [word for word, proper in words if len(word) > 1 and not proper]
    if len(span) == 1:
        return bool(trimmed and is_surname(span))
    if ordinary == [span] or re.fullmatch(TITLE, span) or is_rank(span):
        return False
    if kind:
        return (kind == 1 and not ordinary and len(span) < 6) or None
    full = len(span) < 4 and split_person(span)[0] and span[:2] not in ordinary
    spelt = not ordinary and (is_foreign(span) or len(span) < 4)
    return bool((full or spelt) and span[-1] not in "们人者") or None
