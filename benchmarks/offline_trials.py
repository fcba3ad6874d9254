"""Trials on test authors, and figures with intervals over authors."""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "scripts" / "offline"))
from mimics import read_authors, read_mimics, shown_and_unseen, voice_id
from vocabulary import sample

from samehand.stats.verification import auc

QUESTIONED, OTHERS, DRAWS = 6, 18, 400


class Case(NamedTuple):
    """A voice, and passages to try on it. None of them is from a work that the voice holds."""

    author: str
    exemplars: list
    works: list
    passages: list
    writers: list

    @property
    def own(self):
        return np.array([writer == self.author for writer in self.writers])


def group_of(author):
    if author["register"] == "speech":
        return f"{author['group']} speeches"
    if author["group"] == "en-modern":
        return "en-modern " + ("own sites" if author["pool"] == "blogs" else "one site")
    return author["group"] + (" blogs" if "modern" in author["group"] else " literature")


def background_of(folder, lang, group):
    """The peers' background: the judge's fitted authors of that group, or failing that all."""
    fitted = [author for author in read_authors(folder, lang) if author["split"] == "fit"]
    own = [author for author in fitted if group_of(author) == group] or fitted
    return [sample([text for work in a["works"].values() for text in work], 8) for a in own]


def author_cases(folder, lang):
    """Group -> cases. The other writers are test authors of the same site, or the same period."""
    authors = [author for author in read_authors(folder, lang) if author["split"] == "test"]
    rng, groups = np.random.default_rng(0), {}
    for turn in range(2):
        parts = {author["key"]: _parts(author, turn) for author in authors}
        for author in authors:
            known, questioned = parts[author["key"]]
            others = [
                (other["key"], text)
                for other in authors
                if other is not author
                and (other["group"], other["pool"]) == (author["group"], author["pool"])
                for text in parts[other["key"]][1]
            ]
            pooled = [text for work in known for text in work]
            if len(pooled) >= 8 and others:
                tried = [(author["key"], text) for text in questioned]
                tried += [others[n] for n in rng.permutation(len(others))[:OTHERS]]
                writers, passages = map(list, zip(*tried, strict=True))
                works = ["\n\n".join(work) for work in known]
                case = Case(author["key"], sample(pooled, 8), works, passages, writers)
                groups.setdefault(group_of(author), []).append(case)
    return dict(sorted(groups.items()))


def thinned(cases):
    """Up to ten authors, each with three passages of their own and four by others."""
    kept = []
    for case in list({case.author: case for case in cases}.values())[:10]:
        places = [*sample(np.flatnonzero(case.own), 3), *np.flatnonzero(~case.own)[:4]]
        passages, writers = ([each[n] for n in places] for each in (case.passages, case.writers))
        kept.append(case._replace(passages=passages, writers=writers))
    return kept


def mimic_cases(folder, lang):
    """Test authors against their mimics, which were written to prompts that are not fitted on."""
    mimics, cases = read_mimics(lang), []
    for author in read_authors(folder, lang):
        if author["split"] == "test" and voice_id(author) in mimics:
            written = [mimic["text"] for mimic in mimics[voice_id(author)]]
            cases.append(_mimic_case(author["key"], *shown_and_unseen(author), written))
    return cases


def stimulus_cases(stimuli, lang):
    from samehand.text.language import detect

    cases = []
    for voice in sorted(stimuli.glob("*/mimics")):
        arms = [
            [path.read_text(encoding="utf-8") for path in sorted(voice.with_name(arm).iterdir())]
            for arm in ("exemplars", "real", "mimics")
        ]
        if detect(arms[0][0]) == lang:
            cases.append(_mimic_case(voice.parent.name, *arms))
    return cases


def split_scores(cases, scores):
    own = np.concatenate([case.own for case in cases])
    return np.concatenate(scores)[own], np.concatenate(scores)[~own]


def auc_with_interval(cases, scores):
    """A 95% bootstrap interval that redraws authors, both as voices and as other writers."""
    voice = [case.author for case in cases for _ in case.writers]
    writer = [name for case in cases for name in case.writers]
    # A mimic belongs to its voice, and is redrawn with it.
    writer = [name or own for name, own in zip(writer, voice, strict=True)]
    names, places = np.unique([voice, writer], return_inverse=True)
    voice, writer = places.reshape(2, -1)
    own, pooled = np.concatenate([case.own for case in cases]), np.concatenate(scores)
    text = f"{auc(pooled[own], pooled[~own]):.3f}"
    if len(set(voice)) < 3:
        return text
    rng, found = np.random.default_rng(0), []
    for _ in range(DRAWS):
        times = np.bincount(rng.integers(len(names), size=len(names)), minlength=len(names))
        copies = times[voice] * np.where(voice == writer, 1, times[writer])
        reals, fakes = (np.repeat(pooled[side], copies[side]) for side in (own, ~own))
        if reals.size and fakes.size:
            found.append(auc(reals, fakes))
    low, high = np.percentile(found, (2.5, 97.5))
    return f"{text} ({low:.2f}–{high:.2f})".replace("0.", ".")


def print_table(title, header, rows):
    print(f"\n{title}\n\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |{' |' * (len(header) - len(row))}", flush=True)


def _parts(author, turn):
    works = list(author["works"].values())
    step = min(len(works), 3)
    known = [work for place, work in enumerate(works) if place % step != turn % step]
    return known, sample([text for work in works[turn % step :: step] for text in work], QUESTIONED)


def _mimic_case(author, exemplars, reals, mimics):
    writers = [author] * len(reals) + [""] * len(mimics)
    return Case(author, exemplars, exemplars, reals + mimics, writers)
