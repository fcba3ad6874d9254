"""Fit data/word-weights.xz, the network that weighs the evidence on a capitalised word.

    python scripts/names/train_word_weights.py CORPUS GERMEVAL [--check]

GERMEVAL is a folder with NER-de-dev.tsv and NER-de-test.tsv of GermEval 2014.
Run it after build_word_lists.py, and after any change to the cues. --check also
lists the errors on training authors left out in turn. Needs scikit-learn and samehand.
"""

import json
import lzma
import random
import sys
import tomllib
from pathlib import Path

import germeval
import numpy as np
from sklearn.neural_network import MLPClassifier
from training_passages import passages
from training_texts import DATA

from samehand.text.names import NameMap
from samehand.text.names.alphabetic import gather
from samehand.text.names.cues import Cue
from samehand.text.names.spelling import describe, guess
from samehand.text.names.weighing import describe_use, rule_on

LABELS = tomllib.loads(Path(__file__).with_name("word_labels.toml").read_text(encoding="utf-8"))
NETWORKS = 3
PERSONAL = (Cue.HONORIFIC, Cue.TITLED, Cue.SPEAKS, Cue.AFTER_NAME, Cue.OWNS)


def examples(corpus, lang):
    """Each word as its passage shows it, and as all its author's works do."""
    doubtful = set(LABELS[lang]["doubtful"].split())
    for author, works, drawn in passages(corpus, lang):
        names, pooled = set(LABELS[lang][author].split()), gather(works, lang, NameMap())[1]
        alone = [e for text in drawn for e in gather([text], lang, NameMap())[1].values()]
        together = [pooled[word] for word in sorted({e.word for e in alone} & pooled.keys())]
        for index, evidence in enumerate([*alone, *together]):
            if evidence.word not in doubtful and rule_on(evidence, lang) is None:
                yield author, evidence, evidence.word in names, index < len(alone)


def present_day_german(folder):
    for text, labels in germeval.passages(sorted(folder.glob("NER-de-*.tsv"))):
        for word, evidence in gather([text], "de", NameMap())[1].items():
            if word in labels and rule_on(evidence, "de") is None:
                yield "germeval", evidence, labels[word], False


def variations(found, lang, chance):
    """The hard cases are rare, so make more: names that are also words, and unlisted words."""
    words = sorted({e.word for _, e, is_name, _ in found if not is_name and e.entry.common})
    name_like = [word for word in words if describe(word, lang).sort in "mfs" and len(word) < 9]
    short = [word for word in words if len(word) < 8 and describe(word, lang).common < 7]
    compounds = [word for word in words if describe(word, lang).sort == "?" and len(word) < 14]
    for author, evidence, is_name, _ in found:
        shown = evidence.cues[Cue.INSIDE] > 1 or any(evidence.cues[cue] for cue in PERSONAL)
        if is_name and shown and chance.random() < 0.25:
            word = chance.choice(name_like if chance.random() < 0.6 else short)
            lower_case = (
                0 if lang == "de" else chance.choice([0, 0, 0, 1, evidence.cues[Cue.SEEN] // 2])
            )
            yield (
                author,
                evidence._replace(word=word, entry=describe(word, lang), lower_case=lower_case),
                True,
            )
        if is_name and lang == "de" and not evidence.entry.attested and chance.random() < 0.5:
            # Invented surnames look like compounds: Schimmelreiter.
            compound = chance.choice(compounds)
            yield author, evidence._replace(word=compound, entry=describe(compound, lang)), True
        if evidence.entry.common < 2 and evidence.entry.capitalised < 2 and chance.random() < 0.3:
            yield author, evidence._replace(entry=guess(evidence.word.lower(), lang)), is_name


def fit(rows, labels):
    """Several small networks, laid side by side as one that averages them."""
    networks = [
        MLPClassifier(
            (24,),
            alpha=0.02,
            max_iter=25,
            batch_size=256,
            learning_rate_init=0.003,
            random_state=seed,
        ).fit(rows, labels)
        for seed in range(NETWORKS)
    ]
    return {
        "first": np.hstack([n.coefs_[0] for n in networks]),
        "first_bias": np.hstack([n.intercepts_[0] for n in networks]),
        "second": np.hstack([n.coefs_[1][:, 0] for n in networks]) / NETWORKS,
        "second_bias": np.mean([n.intercepts_[1] for n in networks]),
    }


def check(cases, rows, labels):
    authors = sorted({case[1] for case in cases})
    folds, weights = np.array([authors.index(case[1]) % 3 for case in cases]), np.zeros(len(rows))
    for fold in range(3):
        n = fit(rows[folds != fold], labels[folds != fold])
        weights[folds == fold] = (rows[folds == fold] @ n["first"] + n["first_bias"]).clip(0) @ n[
            "second"
        ] + n["second_bias"]
    for lang in LABELS:
        for is_name in (True, False):
            each = [
                (e, w)
                for (x, _, e, label, alone), w in zip(cases, weights, strict=True)
                if alone and x == lang and label == is_name
            ]
            wrong = [(e.word, e.cues[Cue.SEEN]) for e, weight in each if (weight > 0) != is_name]
            total = sum(e.cues[Cue.SEEN] for e, _ in each)
            print(
                lang,
                "missed" if is_name else "wrong",
                sum(n for _, n in wrong),
                "of",
                total,
                *sorted({word for word, _ in wrong}),
            )


def main():
    cases, chance = [], random.Random(0)
    for lang in LABELS:
        found = list(examples(Path(sys.argv[1]), lang))
        cases += [(lang, *case) for case in found]
        cases += [(lang, *case, False) for case in variations(found, lang, chance)]
    cases += [("de", *case) for case in present_day_german(Path(sys.argv[2]))]
    rows = np.array([describe_use(evidence, lang) for lang, _, evidence, _, _ in cases], "f")
    labels = np.array([case[3] for case in cases])
    if "--check" in sys.argv:
        check(cases, rows, labels)
    weights = {
        name: np.round(value.astype("d"), 3).tolist() for name, value in fit(rows, labels).items()
    }
    (DATA / "word-weights.xz").write_bytes(lzma.compress(json.dumps(weights).encode()))


if __name__ == "__main__":
    main()
