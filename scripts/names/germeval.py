"""GermEval 2014, which people labelled, as passages for train_word_weights.py."""

import re

from samehand.text.names.spelling import describe

SENTENCES = 20


def passages(paths):
    """Yield each run of sentences, with the words that are always names in it, or never."""
    blocks = [b for path in paths for b in path.read_text(encoding="utf-8").split("\n\n")]
    for first in range(0, len(blocks), SENTENCES):
        verdicts, sentences = {}, []
        for block in blocks[first : first + SENTENCES]:
            rows = [line.split("\t") for line in block.split("\n") if line[:1].isdigit()]
            sentences.append(re.sub(r" (?=[.,;:!?)])|(?<=\() ", "", " ".join(r[1] for r in rows)))
            for _, token, outer, inner, *_ in rows:
                for word in re.findall(r"[^\W\d_]+", token):
                    verdicts.setdefault(word, set()).add(is_name(word, token, outer, inner))
        settled = {word: each.pop() for word, each in verdicts.items() if len(each) == 1}
        yield "\n\n".join(sentences), {w: v for w, v in settled.items() if v is not None}


def is_name(word, token, outer, inner):
    """None for what may go either way, such as an ordinary word in an institution's name."""
    tags = {outer[2:], inner[2:]}
    if outer == "O" or (outer.endswith("part") and word == token):
        return False
    if outer.endswith(("part", "deriv")):
        return None
    if "PER" in tags or ("LOC" in tags and not describe(word, "de").common):
        return True
    return True if outer == "B-ORG" and not describe(word, "de").common else None
