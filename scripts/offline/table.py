"""The features of every passage that one language is fitted on."""

from dataclasses import dataclass

import numpy as np
import vocabulary
from mimics import read_authors, read_mimics, voice_id
from scipy import sparse

from samehand.judges.offline.features import RunList
from samehand.judges.offline.lexicon import Masked
from samehand.judges.offline.weights import lexicon_of

REAL, SHORTENED, MIMIC = range(3)
# Every so many passages, a shortened copy teaches the calibration what less text is worth.
_SHORTEN_EVERY = 7


@dataclass
class Table:
    lang: str
    authors: list
    lists: dict
    runs: sparse.csr_matrix
    rhythm: np.ndarray
    sizes: np.ndarray
    author: np.ndarray
    work: np.ndarray
    kind: np.ndarray

    def place(self, space, rows):
        return space.place(self.runs[rows].toarray(), self.rhythm[rows], self.sizes[rows])


def build_table(folder, lang):
    authors = [author for author in read_authors(folder, lang) if author["split"] == "fit"]
    texts = [[text for work in author["works"].values() for text in work] for author in authors]
    lists = vocabulary.choose_words(texts, lang)
    lexicon = lexicon_of(lists, lang)
    sampled = [[lexicon.mask(text) for text in vocabulary.sample(own)] for own in texts]
    lists["keys"] = vocabulary.choose_runs(sampled, lang)
    entries = list(_entries(authors, lexicon, read_mimics(lang)))
    run_list = RunList(lists["keys"], lang)
    columns, values, rhythm = [], [], []
    for masked, *_ in entries:
        runs, measures = run_list.count(masked)
        columns.append(np.flatnonzero(runs > 0).astype(np.int32))
        values.append(runs[columns[-1]])
        rhythm.append(measures)
    starts = np.cumsum([0, *map(len, columns)])
    shape = len(entries), len(lists["keys"])
    runs = sparse.csr_matrix((np.concatenate(values), np.concatenate(columns), starts), shape)
    sizes = np.array([len(masked.words) for masked, *_ in entries], dtype=np.float32)
    labels = np.array([labels for _, *labels in entries]).T
    return Table(lang, authors, lists, runs, np.array(rhythm), sizes, *labels)


def _entries(authors, lexicon, mimics):
    rng = np.random.default_rng(0)
    for number, author in enumerate(authors):
        for work, texts in enumerate(author["works"].values()):
            for text in texts:
                masked = lexicon.mask(text)
                yield masked, number, work, REAL
                if rng.integers(_SHORTEN_EVERY) == 0:
                    share = rng.uniform(0.22, 0.7)
                    parts = (field[: round(share * len(field))] for field in masked)
                    yield Masked(*parts), number, work, SHORTENED
        for mimic in mimics.get(voice_id(author), ()):
            yield lexicon.mask(mimic["text"]), number, -1, MIMIC
