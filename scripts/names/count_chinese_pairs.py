"""Compute data/zh-pairs.xz: the pairs of characters that many different books use.

    python scripts/names/count_chinese_pairs.py BOOKS

BOOKS holds the books of shjwudp/shu that take 60 kB to 1.8 MB. No dictionary has every literary
word, but a pair such as 峻岩 turns up in book after book, and a name seldom does. Needs samehand.
"""

import lzma
import sys
from pathlib import Path

import numpy as np
from training_texts import DATA

from samehand.text.names.chinese_script import fold, pair_codes

LEAST_BOOKS, MOST_CHARACTERS = 6, 300_000
# By the authors kept for the test.
HELD_OUT = (
    "满城风雨 水浒新传 落霞孤鹜 赵玉玲本纪 风雪之夜 自剖 啼笑因缘 金粉世家 巴黎的鳞爪 闲情偶寄"
)


def main():
    books = [
        np.unique(pair_codes(fold(path.read_text("utf-8", "ignore")[:MOST_CHARACTERS])))
        for path in sorted(Path(sys.argv[1]).rglob("*.txt"))
        if path.stem not in HELD_OUT.split()
    ]
    codes, counts = np.unique(np.concatenate(books), return_counts=True)
    steps = np.diff(codes[counts >= LEAST_BOOKS], prepend=0).astype("<u4")
    # Bytes of the same weight side by side pack far better.
    packed = lzma.compress(steps.view("u1").reshape(-1, 4).T.tobytes())
    (DATA / "zh-pairs.xz").write_bytes(packed)
    print(len(books), "books,", len(steps), "pairs,", len(packed), "bytes")


if __name__ == "__main__":
    main()
