"""A small convolutional tagger that gives each Chinese character its chance of being in a name.

It reads characters, pairs of characters and jieba's dictionary. scripts/names trains it.
"""

import io
from functools import cache
from typing import Any

import numpy as np
import rjieba
from numpy.typing import NDArray

from samehand.text.names.chinese_script import fold, word_data
from samehand.text.names.lexicon import read_data

PAIR_BUCKETS = 40_009
DILATIONS = (1, 2, 1, 4)
# Columns of the result: outside a name, then first and later character of each kind of name.
TAGS = ("O", "B-person", "I-person", "B-place", "I-place", "B-term", "I-term")
_PROPER_TAGS = ("nr", "nrt", "nrfg", "ns", "nt", "nz")
_WORD_TAGS = ("?", "plain", *_PROPER_TAGS, *"nvadmqrpcutfsiljbzxey")
# A character has one of 12 places in a word: alone, or by position in a word of 2, 3, 4 or more.
WORD_FEATURES = 12 * len(_WORD_TAGS)
_CHUNK = 4096


@cache
def _word_codes(tag: str, length: int) -> list[int]:
    known = tag if tag in _WORD_TAGS else tag[:1] if tag[:1] in _WORD_TAGS else "?"
    places = (
        [[0], [1, 2], [3, 4, 5], [6, 7, 7, 8]][length - 1]
        if length < 5
        else [9, *[10] * (length - 2), 11]
    )
    return [12 * _WORD_TAGS.index(known) + place for place in places]


def features(text: str) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """For each character of folded text: its code, its pair with the next, its place in a word."""
    codes = np.frombuffer(text.encode("utf-32-le"), "<u4").astype(np.int64).clip(0, 0xFFFF)
    pairs = (codes * 65_599 + np.append(codes[1:], 10)) * 2_654_435 % 4_294_967_291 % PAIR_BUCKETS
    plain, words = word_data()["plain"], []
    for word, tag in rjieba.tag(text, False):
        words += _word_codes("plain" if word in plain else tag, len(word))
    return codes, pairs, np.array(words, np.int64)


def is_ordinary(word: str) -> bool:
    """Whether the dictionary has it as one word, and not as a name."""
    (first, tag), *_ = rjieba.tag(word := fold(word), False)
    return bool(first == word and (tag not in _PROPER_TAGS or word in word_data()["plain"]))


@cache
def weights() -> dict[str, NDArray[Any]]:
    with np.load(io.BytesIO(read_data("zh-tagger.npz"))) as stored:
        held = {name: stored[name] for name in stored.files}
    rows = np.zeros(0x10000, np.int64)
    rows[held.pop("alphabet")] = np.arange(1, len(held["characters"]))
    for name in ("characters", "pairs"):
        held[name] = held[name] * held.pop(f"{name}_step")
    return {name: value.astype(np.float32) for name, value in held.items()} | {"rows": rows}


def tag(text: str) -> tuple[NDArray[np.float32], NDArray[np.bool_], NDArray[np.bool_]]:
    """For each character of folded text: the probabilities of TAGS, whether it opens a word, and
    whether the dictionary takes that word for a name."""
    codes, pairs, words = features(f"\n{text}\n")
    earlier_pairs, margin = np.roll(pairs, 1), sum(DILATIONS)
    held, parts = weights(), []
    for start in range(0, len(codes), _CHUNK):
        near = slice(max(0, start - margin), start + _CHUNK + margin)
        inputs = [
            held["characters"][held["rows"][codes[near]]],
            held["pairs"][pairs[near]],
            held["pairs"][earlier_pairs[near]],
            held["words"][words[near]],
        ]
        parts.append(_run(np.concatenate(inputs, axis=1))[start - near.start :][:_CHUNK])
    opens = np.isin(words[1:] % 12, (0, 1, 3, 6, 9))
    proper = np.isin(words[1:] // 12, [_WORD_TAGS.index(each) for each in _PROPER_TAGS])
    return np.concatenate(parts)[1:-1], opens, proper


def _run(inputs: NDArray[np.float32]) -> NDArray[np.float32]:
    held = weights()
    state = inputs @ held["entry"] + held["entry_bias"]
    for layer, step in enumerate(DILATIONS):
        behind, here, ahead = held[f"layer{layer}"]
        change = state @ here + held[f"layer{layer}_bias"]
        change[step:] += state[:-step] @ behind
        change[:-step] += state[step:] @ ahead
        state += np.maximum(change, 0)
    scores = state @ held["exit"] + held["exit_bias"]
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    shares: NDArray[np.float32] = odds / odds.sum(axis=1, keepdims=True)
    return shares
