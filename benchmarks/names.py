"""Recall and wrong changes of transposition, on passages by authors that it never learnt from.

    python benchmarks/names.py CORPUS [TREEBANKS] [--errors]

CORPUS holds <group>/<author>/<work>.txt. TREEBANKS holds the dev files of UD German-GSD and UD
French-Sequoia, which stand for present-day German and French. names_labels.jsonl gives each
passage's place and hash, the model-labelled `names` in it, and the spans that may go `either` way.
"""

import argparse
import hashlib
import json
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path

from samehand.stats.counts import proportion_interval
from samehand.text.names import build_name_map, transpose
from samehand.text.segments import length


@cache
def read(path):
    text = path.read_text(encoding="utf-8")
    if path.suffix != ".conllu":
        return text
    mark = "# text = "
    return "\n\n".join(line[len(mark) :] for line in text.split("\n") if line.startswith(mark))


@cache
def voice_map(source, lang):
    works = sorted(source.glob("*.txt")) if source.is_dir() else [source]
    return build_name_map(map(read, works), lang)


def changed(swap):
    """The offsets that a swap touches. A Chinese name may keep an ending, as 镇 in a town's."""
    if len(swap.old) != len(swap.new) or swap.old[0] < "\u3400":
        return set(range(swap.start, swap.end))
    pairs = enumerate(zip(swap.old, swap.new, strict=True), swap.start)
    return {offset for offset, (old, new) in pairs if old != new}


def errors(text, label, swaps):
    """A name is missed unless swaps cover it. A swap is wrong if it changes anything else."""
    covered = {offset for swap in swaps for offset in range(swap.start, swap.end)}
    allowed = {offset for span in label["names"] + label["either"] for offset in range(*span)}
    missed = [
        text[start:end]
        for start, end in label["names"]
        if any(i not in covered and text[i].isalpha() for i in range(start, end))
    ]
    return missed, [
        swap.old for swap in swaps if any(text[i].isalnum() for i in changed(swap) - allowed)
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("treebanks", type=Path, nargs="?")
    parser.add_argument("--errors", action="store_true", help="list the misses and wrong changes")
    arguments = parser.parse_args()
    totals, missed, wrong = defaultdict(Counter), defaultdict(list), defaultdict(list)
    labels = Path(__file__).with_name("names_labels.jsonl").read_text(encoding="utf-8")
    for label in map(json.loads, labels.splitlines()):
        treebank = label["file"].endswith(".conllu")
        if treebank and not arguments.treebanks:
            continue
        path = (arguments.treebanks if treebank else arguments.corpus) / label["file"]
        text, lang = read(path)[label["start"] : label["end"]], label["group"][:2]
        if not hashlib.sha256(text.encode()).hexdigest().startswith(label["sha256"]):
            raise SystemExit(f"{path} is not the text that was labelled.")
        pooled = voice_map(path if treebank else path.parent, lang)
        for way, name_map in (("alone", None), ("pooled", pooled)):
            row = label["group"], way
            misses, wrongs = errors(text, label, transpose(text, lang, name_map).swaps)
            totals[row].update(words=round(length(text, lang)), names=len(label["names"]))
            missed[row] += misses
            wrong[row] += wrongs

    print("| Prose | Finding | Words | Mentions | Recall (95% interval) | Wrong per 1,000 words |")
    print("|---|---|--:|--:|--:|--:|")
    for row, total in totals.items():
        found = total["names"] - len(missed[row])
        low, high = proportion_interval(found, total["names"])
        print(
            f"| {row[0]} | {row[1]} | {total['words']:,} | {total['names']} "
            f"| {found / total['names']:.1%} ({low:.0%}–{high:.0%}) "
            f"| {1000 * len(wrong[row]) / total['words']:.1f} ({len(wrong[row])}) |"
        )
    for row in totals if arguments.errors else ():
        print(*row, "missed:", *missed[row], "wrong:", *wrong[row])


if __name__ == "__main__":
    main()
