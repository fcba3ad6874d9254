"""Turn LAC's guesses into labels: pool them over a work, then apply chinese_labels.toml."""

import re
import tomllib
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import rjieba

from samehand.text.names.chinese_forms import HAN, is_foreign, is_rank, is_surname, split_person
from samehand.text.names.lexicon import lists

UNKNOWN = -100
KINDS = ["people", "places", "terms"]
REVIEW = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
TITLES = sorted(
    {*lists("zh")["titles"], *REVIEW["titles"].split()} - {"总"}, key=lambda t: (-len(t), t)
)
TITLE = f"[老大二三四五六七八九]?(?:{'|'.join(TITLES)})"
CHINESE = re.compile(f"[{HAN}]+|[阿老小][A-Z]")
VERB = "[曰乃遂大谓闻问笑即令亦又使见引怒从]"


def trim(text, start, end, kind):
    """A span without its title, and without the 老 or 小 before a surname."""
    if kind == 0:
        if title := re.search(f"(?<=.){TITLE}道?$", text[start:end]):
            end = start + title.start()
        if text[start] in "老小" and is_surname(text[start + 1 : end]):
            start += 1
        if end - start == 2 and is_surname(text[start]) and re.match(TITLE, text[start + 1 :]):
            end -= 1
    return start, end


def guesses(text, shares, least=0.5):
    """The teacher's spans: start, end, kind and confidence."""
    inside = shares.sum(1) > least
    if not inside.any():
        return
    letters = "".join(np.where(inside, np.array(list("PpLlOo"))[shares.argmax(1)], "."))
    for match in re.finditer("Pp*|Ll*|Oo*", letters):
        kind = "PLO".index(match[0][0])
        for part in CHINESE.finditer(text, *match.span()):
            start, end = trim(text, *part.span(), kind)
            yield start, end, kind, float(shares[start:end].sum(1).mean())


def pool(sentences):
    """For each guessed name: its kind, how often it was guessed, and how often it occurs."""
    kinds = defaultdict(Counter)
    for text, shares in sentences:
        for start, end, kind, _ in guesses(text, shares):
            kinds[text[start:end]][kind] += 1
    whole = "\n".join(text for text, _ in sentences)
    return {n: (k.most_common(1)[0][0], k.total(), whole.count(n)) for n, k in kinds.items()}


def settled_names(work, pooled):
    """The names that are labelled wherever they stand in the work; None marks what is no name."""
    names = {
        name: kind
        for name, (kind, guessed, seen) in pooled.items()
        if len(name) > 1 and guessed >= 3 and guessed > 0.25 * seen and not is_rank(name)
    }
    names |= dict.fromkeys(REVIEW["no_names"].split())
    for review in (REVIEW["all"], REVIEW.get(work, {})):
        for kind, key in enumerate(KINDS):
            names |= dict.fromkeys(review.get(key, "").split(), kind)
    for name in [name for name in names if name[-1] in "道说问笑也便又在是的与见听忙等因自就都曰"]:
        if names.get(name[:-1]) is not None:
            names[name] = None
    return names


def name_pattern(work, pooled, names):
    """Settled names, then surnames by a title, then one-character names before a verb."""
    known = sorted((n for n, kind in names.items() if kind is not None), key=lambda n: (-len(n), n))
    people = (n for n, (kind, guessed, _) in pooled.items() if kind == 0 and guessed > 1)
    surnames = {n[0] for n in people if is_surname(n[0])} - set(REVIEW["doubtful_surnames"])
    surname = f"[{''.join(sorted(surnames))}王]"
    short = REVIEW.get(work, {}).get("short", "操")
    return re.compile(
        f"({'|'.join(known)})|{surname}(?={TITLE})|(?<=[姓老]){surname}|[{short}](?={VERB})"
    )


def label(work, sentences, plain_words):
    """Yield each sentence with a tag for each character: 0, then B and I of each kind."""
    pooled = pool(sentences)
    names = settled_names(work, pooled)
    pattern, short = name_pattern(work, pooled, names), REVIEW.get(work, {}).get("short", "")
    for text, shares in sentences:
        tags = np.where((shares.sum(1) > 0.2) | [c in short for c in text], UNKNOWN, 0)
        words = {s: (s, e) for _, s, e in rjieba.tokenize(text, "default", False)}
        spans = [
            (*m.span(), names[m[0]] if m[1] else 0)
            for m in pattern.finditer(text)
            # A lone surname must open a word, or 主张家 and 值钱家 would hold one.
            if m[1] or m.start() in words or text[m.start() - 1] in "姓老"
        ]
        for start, end, kind, confidence in guesses(text, shares, 0.2):
            name = text[start:end]
            _, guessed, seen = pooled.get(name, (0, 0, 1))
            rejected = names.get(name, 0) is None or name in plain_words or is_rank(name)
            rejected |= len(name) > 1 and seen > 5 and guessed < 0.2 * seen
            met = [span for span in spans if span[0] < end and start < span[1]]
            if met and not rejected and confidence > 0.6 and extends(met[0], start, end, text):
                spans.append((start, end, kind))
            elif met or rejected:
                tags[start:end] = 0
            elif confidence > 0.8 and well_formed(name, kind, text[end:]):
                spans.append((start, end, kind))
            elif confidence < 0.5 and words.get(start) == (start, end) and len(name) > 1:
                tags[start:end] = 0
        for plain in re.finditer(f"{TITLE}|[老小]|[ -~]", text):
            tags[plain.start() : plain.end()] = 0
        for start, end, kind in spans:
            tags[start:end] = 2 + 2 * kind
            tags[start] = 1 + 2 * kind
        yield text, tags


def extends(span, start, end, text):
    """Whether a guess is a settled name with a surname before it, or with 省 or the like after."""
    if span[1] - span[0] == 1:
        return start < span[0] or span[1] < end
    surnamed = span[:2] == (start + 1, end) and is_surname(text[start]) and span[2] == 0
    return surnamed or (
        span[:2] == (start, end - 1)
        and text[end - 1] in lists("zh")["place_endings"]
        and span[2] == 1
    )


def well_formed(name, kind, following):
    """Whether a rare guess is safe to learn from. The others are left out of the loss."""
    if len(name) == 1:
        return re.match(TITLE, following)
    if kind or is_foreign(name):
        return len(name) < 7 and name[0] not in "往到在至的了"
    glued = (
        name[-1] in "道说问笑也便又在是的与和见听忙等因自就都曰方处已乃遂大不来去家们把将命令知喜怒"
    )
    return bool(split_person(name)[0]) and not glued
