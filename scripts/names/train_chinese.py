"""Second step: train data/zh-tagger.npz on the labels.

    python scripts/names/train_chinese.py TAGGED.pickle BERT ANCIENT_NAMES [--minutes N] [--resume]

BERT is google-bert/bert-base-chinese, whose character vectors are the starting point.
ANCIENT_NAMES is Ancient_Names_Corpus of wainshine/Chinese-Names-Corpus.
Names are often swapped for others, so that the tagger learns their forms and not a book's cast.
Needs torch, safetensors, jieba, faker and samehand.
"""

import argparse
import itertools
import pickle
import random
import time
from pathlib import Path

import jieba
import numpy as np
import torch
from chinese_labels import UNKNOWN, label
from faker.providers.person.zh_CN import Provider
from safetensors import safe_open
from torch import nn
from training_texts import DATA

from samehand.text.names import chinese_forms
from samehand.text.names import chinese_tagger as tagger
from samehand.text.names.chinese_script import fold, word_data
from samehand.text.names.lexicon import lists

CHARACTER, PAIR, WORD, WIDTH = 112, 8, 24, 128
ROW, BATCH, SENTENCES = 128, 32, 20_000
# Present-day prose is scarce in the training texts, so it is shown more often.
REPEATS = {"hux": 3, "harttle": 2, "gsd": 3}


class Network(nn.Module):
    def __init__(self, vectors):
        super().__init__()
        self.characters = nn.Embedding.from_pretrained(vectors, freeze=False, sparse=True)
        self.pairs = nn.Embedding(tagger.PAIR_BUCKETS, PAIR, sparse=True)
        self.words = nn.Embedding(tagger.WORD_FEATURES, WORD)
        nn.init.zeros_(self.pairs.weight)
        nn.init.normal_(self.words.weight, std=0.5)
        self.entry = nn.Linear(CHARACTER + 2 * PAIR + WORD, WIDTH)
        self.layers = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in tagger.DILATIONS)
        self.exit = nn.Linear(WIDTH, len(tagger.TAGS))

    def forward(self, rows, pairs, words):
        def sometimes(vectors, share):
            return vectors * (torch.rand(*vectors.shape[:2], 1) > share) / (1 - share)

        paired = sometimes(self.pairs(pairs), 0.3)
        inputs = [
            sometimes(self.characters(rows), 0.04),
            paired,
            paired.roll(1, 1),
            self.words(words),
        ]
        state = self.entry(torch.cat(inputs, -1))
        for layer, step in zip(self.layers, tagger.DILATIONS, strict=True):
            padded = nn.functional.pad(state, (0, 0, step, step))
            around = torch.cat([padded[:, : -2 * step], state, padded[:, 2 * step :]], -1)
            state = state + layer(around).relu()
        return self.exit(state)


def character_vectors(folder):
    vocabulary = (folder / "vocab.txt").read_text(encoding="utf-8").split("\n")
    with safe_open(folder / "model.safetensors", "pt") as model:
        table = model.get_tensor("bert.embeddings.word_embeddings.weight")
    rows = {c: row for row, c in enumerate(vocabulary) if len(c) == 1 and c <= "\uffff"}
    rows |= {c: rows.get(c.lower(), rows["。"]) for c in "\n“”‘’—…ABCDEFGHIJKLMNOPQRSTUVWXYZ"}
    rows |= {"“": rows["「"], "”": rows["」"]}
    alphabet = sorted(c for c in rows if fold(c) == c and (c < "\u2100" or c >= "\u3000"))
    vectors = table[[vocabulary.index("[UNK]"), *(rows[c] for c in alphabet)]]
    vectors = vectors - vectors.mean(0)
    reduced = vectors @ torch.linalg.svd(vectors, full_matrices=False)[2][:CHARACTER].T
    return np.array([ord(c) for c in alphabet], np.uint16), 0.6 * reduced / reduced.std()


class Swapper:
    """Draws a name of the same form as a given one."""

    def __init__(self, sentences, ancient):
        met = {(text[s:e], kind) for text, tags in sentences for s, e, kind in spans(tags)}
        people = sorted(name for name, kind in met if kind == 0)
        entries = map(
            str.split, Path(jieba.__file__).with_name("dict.txt").read_text("utf-8").splitlines()
        )
        listed = [
            (w, tag)
            for w, n, tag in entries
            if int(n) > 8 and 1 < len(w) < 7 and w not in word_data()["plain"]
        ]
        self.places = sorted(n for n, kind in met if kind == 1 and n[1:]) + [
            w for w, tag in listed if tag == "ns"
        ]
        self.foreign = [
            n
            for n in people + [w for w, tag in listed if tag[:2] == "nr"]
            if chinese_forms.is_foreign(n)
            and sum(c in lists("zh")["transliterating"] for c in n) >= len(n) - 1
        ]
        self.old = [n[1:] for n in ancient if len(n) in (2, 3) and chinese_forms.is_surname(n[0])]
        self.met = [
            given
            for n in people
            if (given := chinese_forms.split_person(n)[1])
            and len(given) < 3
            and not chinese_forms.is_foreign(n)
        ]
        self.met += [
            w[1:]
            for w, tag in listed
            if tag == "nrfg" and len(w) == 3 and w[0] in lists("zh")["surname"]
        ]

        self.met += [*Provider.first_names_male, *Provider.first_names_female] * 8

    def surname(self):
        key = random.choices(["surname", "rare_surname", "compound_surname"], [78, 20, 2])[0]
        return random.choice(lists("zh")[key][:250])

    def address(self):
        """A surname alone, with what stands before it and after it."""
        if random.random() < 0.4:
            return random.choice("老老小"), self.surname(), ""
        return (
            "",
            self.surname(),
            random.choice([t for t in lists("zh")["titles"] if t[1:] or t in "总哥姐叔嫂"]),
        )

    def given(self, length):
        while True:
            luck, sex = random.random(), random.choice(["male", "female"])
            made = random.choice(lists("zh")[f"{sex}_start"]) + random.choice(
                lists("zh")[f"{sex}_end"]
            )
            if luck < 0.15:
                return made[-length:]
            name = random.choice(self.old if luck < 0.6 else self.met)
            if luck > 0.85:
                name = name[0] + random.choice(self.met)[-1]
            if len(name) == length:
                return name

    def swap(self, name, kind):
        if kind == 1 and name[1:]:
            ending = name[-1] if name[-1] in lists("zh")["place_endings"] else ""
            made = ending and random.random() < 0.4
            return (
                random.choice(self.places)[: max(1, len(name) - 1)] + ending
                if made
                else random.choice(self.places)
            )
        if kind or (len(name) == 1 and not chinese_forms.is_surname(name)):
            return name
        if chinese_forms.is_foreign(name) or (name[1:] and random.random() < 0.06):
            return random.choice(self.foreign)
        surname, given = chinese_forms.split_person(name)
        if chinese_forms.is_rank(given):
            return self.surname() + given if surname else name
        if not surname and random.random() < 0.12:
            return random.choice(["阿{}", "小{}", "{}儿", "{}子"]).format(self.given(1))
        surnamed = random.random() < (0.8 if surname else 0.3)
        return self.surname() + self.given(random.choice([1, 2, 2])) if surnamed else self.given(2)


def spans(tags):
    for start in np.flatnonzero((tags > 0) & (tags % 2 == 1)):
        end = start + 1
        while end < len(tags) and tags[end] == tags[start] + 1:
            end += 1
        yield start, end, tags[start] // 2


def swapped_rows(sentences, swapper, rows):
    texts, all_tags = [], []
    for text, tags in sentences:
        if not (tags > 0).any() and random.random() < 0.4:
            continue
        found, tags = list(spans(tags)), tags.tolist()
        for start, end, kind in found[::-1]:
            if random.random() < 0.5:
                before, new, after = "", swapper.swap(text[start:end], kind), ""
                if kind == 0 and end - start > 1 and random.random() < 0.12:
                    before, new, after = swapper.address()
                text = text[:start] + before + new + after + text[end:]
                inside = [1 + 2 * kind] + [2 + 2 * kind] * (len(new) - 1)
                tags[start:end] = [0] * len(before) + inside + [0] * len(after)
        gap = "\n" * (random.random() < 0.2 or text[-1] not in "。!?”")
        texts.append(text + gap)
        all_tags += tags + [0] * len(gap)
    codes, pairs, words = tagger.features("".join(texts))
    columns = torch.tensor(np.stack([rows[codes], pairs, words, all_tags]))
    return columns[:, : len(codes) // ROW * ROW].reshape(4, -1, ROW)


def save(network, alphabet):
    state = {name: value.detach().numpy() for name, value in network.state_dict().items()}
    stored = {"alphabet": alphabet, "words": state["words.weight"].astype("f2")}
    for name in ("characters", "pairs"):
        step = max(state[f"{name}.weight"].std() / 8, abs(state[f"{name}.weight"]).max() / 127)
        stored |= {
            name: (state[f"{name}.weight"] / step).round().astype("i1"),
            f"{name}_step": step,
        }
    for name in ("entry", "exit"):
        stored |= {
            name: state[f"{name}.weight"].T.astype("f2"),
            f"{name}_bias": state[f"{name}.bias"],
        }
    for layer in range(len(tagger.DILATIONS)):
        stored[f"layer{layer}"] = (
            state[f"layers.{layer}.weight"].T.reshape(3, WIDTH, WIDTH).astype("f2")
        )
        stored[f"layer{layer}_bias"] = state[f"layers.{layer}.bias"]
    np.savez_compressed(DATA / "zh-tagger.npz", **stored)


def resume(network):
    """Start from the weights that ship."""
    stored = {name: torch.tensor(value) for name, value in tagger.weights().items()}
    state = {f"{name}.weight": stored[name] for name in ("characters", "pairs", "words")}
    for name in ("entry", "exit"):
        state |= {f"{name}.weight": stored[name].T, f"{name}.bias": stored[f"{name}_bias"]}
    for layer in range(len(tagger.DILATIONS)):
        state[f"layers.{layer}.weight"] = stored[f"layer{layer}"].reshape(-1, WIDTH).T
        state[f"layers.{layer}.bias"] = stored[f"layer{layer}_bias"]
    network.load_state_dict(state)


def batches(sentences, swapper, rows):
    """Pass over the sentences for ever, with new swaps each time."""
    for epoch in itertools.count():
        random.shuffle(sentences)
        for first in range(0, len(sentences), SENTENCES):
            print(f"{epoch + first / len(sentences):.2f} passes", flush=True)
            yield from swapped_rows(sentences[first : first + SENTENCES], swapper, rows).split(
                BATCH, 1
            )


def train(network, stream, seconds):
    sparse = [network.characters.weight, network.pairs.weight]
    dense = [p for p in network.parameters() if all(p is not s for s in sparse)]
    optimisers = [torch.optim.SparseAdam(sparse), torch.optim.AdamW(dense, weight_decay=0.05)]
    started = time.monotonic()
    while (progress := (time.monotonic() - started) / seconds) < 1:
        *inputs, tags = next(stream)
        scores = network(*inputs).flatten(0, 1)
        nn.functional.cross_entropy(scores, tags.flatten(), ignore_index=UNKNOWN).backward()
        for optimiser, rate in zip(optimisers, (6e-3, 2e-3), strict=True):
            optimiser.param_groups[0]["lr"] = rate * min(1 - progress, 0.02 + 50 * progress)
            optimiser.step()
            optimiser.zero_grad()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("tagged", "bert", "ancient"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--resume", action="store_true", help=resume.__doc__)
    arguments = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    sentences = [
        (fold(text), tags)
        for work, each in pickle.loads(arguments.tagged.read_bytes()).items()
        for text, tags in label(work, each, word_data()["plain"])
        for _ in range(REPEATS.get(work, 1))
    ]
    swapper = Swapper(sentences, fold(arguments.ancient.read_text(encoding="utf-8")).split())
    alphabet, vectors = character_vectors(arguments.bert)
    rows = np.zeros(0x10000, np.int64)
    rows[alphabet] = np.arange(1, len(alphabet) + 1)
    network = Network(vectors)
    if arguments.resume:
        resume(network)
    train(network, batches(sentences, swapper, rows), 60 * arguments.minutes)
    save(network, alphabet)


if __name__ == "__main__":
    main()
