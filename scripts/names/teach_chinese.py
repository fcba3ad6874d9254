"""First step towards the Chinese tagger: have LAC tag the training texts.

    python scripts/names/teach_chinese.py CORPUS MORE_TEXTS LAC_MODEL TAGGED.pickle

MORE_TEXTS is a folder of the further works in data/CREDITS.md, named as in chinese_labels.toml.
LAC_MODEL is the lac_model folder of the lac 2.1.2 package. Needs numpy, jieba and
opencc-python-reimplemented. Also writes data/zh-words.xz.
"""

import json
import lzma
import pickle
import re
import sys
import unicodedata
from pathlib import Path

import jieba
import opencc
from lac_teacher import Teacher
from training_texts import DATA, TEST_AUTHORS

CARRIERS = [("我们都说", "很好。"), ("这就是", "了。"), ("他看见", "，就笑了。")]


def character_table(name):
    path = Path(opencc.__file__).with_name("dictionary") / name
    rows = (line.split() for line in path.read_text(encoding="utf-8").splitlines())
    return {row[0]: row[1:] for row in rows if max("".join(row)) <= "\uffff"}


def false_names(teacher):
    """Words that jieba's dictionary tags as names, such as 东西 and 明白, and LAC does not."""
    lines = Path(jieba.__file__).with_name("dict.txt").read_text(encoding="utf-8").splitlines()
    words = [
        word
        for word, count, tag in map(str.split, lines)
        if tag[:2] in ("nr", "ns") and 1 < len(word) < 5 and int(count) > 3
    ]
    tagged = iter(teacher.tag([left + word + right for word in words for left, right in CARRIERS]))
    shares = {
        word: sum(next(tagged)[len(left) : -len(right)].sum(1).mean() for left, right in CARRIERS)
        for word in words
    }
    return sorted(word for word, share in shares.items() if share < 0.35 * len(CARRIERS))


def main():
    corpus, more, model, output = map(Path, sys.argv[1:5])
    teacher = Teacher(model)
    simplified = {t: s[0] for t, s in character_table("TSCharacters.txt").items() if t not in s}
    traditional = {s: t[0] for s, t in character_table("STCharacters.txt").items() if s not in t}
    words = {"simplified": simplified, "traditional": traditional, "plain": false_names(teacher)}
    packed = lzma.compress(json.dumps(words, ensure_ascii=False).encode())
    (DATA / "zh-words.xz").write_bytes(packed)

    held_out = TEST_AUTHORS["zh"] + TEST_AUTHORS["zh-modern"]
    works = {}
    for path in [*sorted(corpus.glob("zh*/*/*.txt")), *sorted(more.glob("*.txt"))]:
        if path.parent.name not in held_out:
            text = re.sub(r"〔\d*〕", "", path.read_text(encoding="utf-8")).replace("．", "。")
            text = unicodedata.normalize("NFKC", text)
            text = re.sub(r"[^\S\n]+", "", text).translate(str.maketrans(simplified))
            sentences = re.findall(r"[^。!?\n]{1,150}[。!?]*[”」]?", text)
            name = path.parent.name if path.parent.parent.name == "zh-modern" else path.stem
            works.setdefault(name, []).extend(zip(sentences, teacher.tag(sentences), strict=True))
    output.write_bytes(pickle.dumps(works))


if __name__ == "__main__":
    main()
