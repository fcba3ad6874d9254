"""Baidu's LAC 2.1.2 tagger, read from its package and run with NumPy to get probabilities.

The package itself returns only the best path, and needs a PaddlePaddle that is no longer served.
"""

import jieba
import numpy as np

WIDTH, TAGS = 128, 49
# The tags of a person's, a place's and an organisation's name: each B, then I.
NAME_TAGS = [16, 17, 18, 19, 20, 21]


class Teacher:
    def __init__(self, folder):
        self.folder = folder
        self.ids = {word: int(number) for number, word in self.table("word.dic")}
        self.folded = dict(self.table("q2b.dic"))
        self.cutter = jieba.Tokenizer(str(folder / "conf/small_seg.dic"))
        self.embedding = self.tensor("word_emb", max(self.ids.values()) + 1, WIDTH)

    def table(self, name):
        lines = (self.folder / "conf" / name).read_text(encoding="utf-8").split("\n")
        return [line.split("\t") for line in lines if line.count("\t") == 1]

    def tensor(self, name, *shape):
        raw = (self.folder / "model" / name).read_bytes()
        return np.frombuffer(raw[-4 * int(np.prod(shape)) :], "<f4").reshape(shape)

    def dense(self, x, layer, size):
        weights = self.tensor(f"fc_{layer}.w_0", x.shape[-1], size)
        flat = x.reshape(-1, x.shape[-1]) @ weights + self.tensor(f"fc_{layer}.b_0", size)
        return flat.reshape(*x.shape[:-1], size)

    def recur(self, x, layer):
        x = self.dense(x, layer, 3 * WIDTH) + self.tensor(f"gru_{layer}.b_0", 3 * WIDTH)
        weights = self.tensor(f"gru_{layer}.w_0", 3, WIDTH * WIDTH)
        gates, memory = weights[:2].reshape(WIDTH, 2 * WIDTH), weights[2].reshape(WIDTH, WIDTH)
        state, states = np.zeros((x.shape[1], WIDTH), "f"), []
        for step in x:
            opened = 0.5 + 0.5 * np.tanh((step[:, : 2 * WIDTH] + state @ gates) / 2)
            fresh = np.tanh(step[:, 2 * WIDTH :] + (opened[:, WIDTH:] * state) @ memory)
            states.append(state := state + opened[:, :WIDTH] * (fresh - state))
        return np.stack(states)

    def marginals(self, ids):
        """Tag probabilities for sentences of equal length, laid out time first."""
        x = self.embedding[ids]
        for layer in (0, 2):
            x = np.concatenate([self.recur(x, layer), self.recur(x[::-1], layer + 1)[::-1]], -1)
        scores = self.dense(x, 4, TAGS).astype("d")
        scores = np.exp(scores - scores.max(-1, keepdims=True))
        field = np.exp(self.tensor("crfw", TAGS + 2, TAGS).astype("d"))
        forward, backward = [field[0] * scores[0]], [np.tile(field[1], (ids.shape[1], 1))]
        for ahead, behind in zip(scores[1:], scores[:0:-1], strict=True):
            forward.append(normalised(forward[-1] @ field[2:] * ahead))
            backward.append(normalised((backward[-1] * behind) @ field[2:].T))
        return normalised(np.stack(forward) * np.stack(backward[::-1]))

    def tag(self, sentences):
        """For each sentence, the probability of each of NAME_TAGS at each character."""
        units = [
            [u for w in self.cutter.cut(s, HMM=False) for u in ([w] if w in self.ids else w)]
            for s in sentences
        ]
        by_length, tagged = {}, [None] * len(sentences)
        for index, each in enumerate(units):
            by_length.setdefault(len(each), []).append(index)
        for group in by_length.values():
            for batch in (group[i : i + 256] for i in range(0, len(group), 256)):
                ids = np.array([[self.number(unit) for unit in units[i]] for i in batch]).T
                shares = self.marginals(ids)[:, :, NAME_TAGS]
                for column, index in enumerate(batch):
                    tagged[index] = by_character(shares[:, column], units[index])
        return tagged

    def number(self, unit):
        return self.ids.get(self.folded.get(unit, unit), self.ids["OOV"])


def normalised(x):
    return x / x.sum(-1, keepdims=True)


def by_character(shares, units):
    lengths = [len(unit) for unit in units]
    spread = np.repeat(shares, lengths, axis=0).astype("f")
    inner = np.ones(len(spread), bool)
    inner[np.cumsum([0, *lengths[:-1]])] = False
    spread[inner, 1::2] += spread[inner, 0::2]
    spread[inner, 0::2] = 0
    return spread
