"""Fit the offline judge's weights, for all four languages, on what gather.py left in FOLDER.

    python scripts/offline/rebuild.py FOLDER

It prints figures from the folds of the fitted authors. Test authors are never read.
"""

import csv
import json
import sys

import forensic
import numpy as np
from background import fit_space
from calibration import calibrate_hand, draw_trials, fold_llrs
from folds import OTHER_KIND, OWN, make_folds, make_strange_folds
from mimics import read_authors, read_mimics, voice_id
from table import REAL, build_table

from samehand.judges.offline import evidence
from samehand.judges.offline.weights import FOLDER, digest
from samehand.stats.verification import auc, cllr
from samehand.text.language import LANGUAGES

MOST_BYTES = 5_000_000


def fit_all(languages):
    hand, trials = calibrate_hand(languages), forensic.language_trials(languages)
    for lang, (table, folds, strange_folds) in languages.items():
        arrays = fit_space(table, np.ones(len(table.authors), dtype=bool))
        foreign = forensic.foreign_gaps(languages, lang)
        arrays = forensic.Directions(table, arrays, foreign).arrays_without()
        imitation = forensic.calibrate_imitation(trials, lang)
        save(table, {**arrays, **hand[lang], "imitation_weights": imitation})
        report(f"{lang}, known kinds", table, folds, hand[lang])
        report(f"{lang}, kind left out", table, strange_folds, hand[lang])
        llrs, real = trials[lang].terms @ imitation, trials[lang].real
        print(f"{lang}, against mimics: AUC {auc(llrs[real], llrs[~real]):.3f}")


def save(table, arrays):
    path = FOLDER / f"{table.lang}.npz"
    np.savez_compressed(path, allow_pickle=False, **arrays)
    if path.stat().st_size > MOST_BYTES:
        sys.exit(f"{path} is over {MOST_BYTES:,} bytes. Lower MOST_COHORT in background.py.")
    written = read_mimics(table.lang)
    mimics = [each for author in table.authors for each in written.get(voice_id(author), ())]
    about = {
        "schema": 1,
        "version": f"{table.lang}-{digest(arrays)}",
        "authors": len(table.authors),
        "mimics": len(mimics),
        "mimic_families": sorted({mimic["family"] for mimic in mimics}),
    }
    path.with_suffix(".json").write_text(json.dumps(about, indent=2) + "\n", encoding="utf-8")


def report(name, table, folds, arrays):
    """For voices of eight passages, before any abstention."""
    own, others, abstains = [], [], []
    for fold in folds:
        voices, columns, _ = draw_trials(table, fold)
        relation, llrs = fold.relation[voices, columns], fold_llrs(fold, arrays)[voices, columns]
        usual = (fold.voices.passages[voices] == 8) & (table.kind[fold.rows[columns]] == REAL)
        own += list(llrs[usual & (relation == OWN)])
        others += list(llrs[usual & (relation != OWN) & (relation != OTHER_KIND)])
        strangeness = evidence.strangeness(fold.conditions[fold.voices.passages == 8, 0], arrays)
        abstains += list(strangeness > arrays["familiar"][0])
    own, others = np.array(own), np.array(others)
    print(
        f"{name}: AUC {auc(own, others):.3f}, Cllr {cllr(own, others):.2f}, accepts "
        f"{np.mean(own > 0):.0%} own and {np.mean(others > 0):.0%} others, "
        f"would abstain on {np.mean(abstains):.0%} of voices"
    )


def write_credits(folder):
    with (FOLDER / "credits.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        fields = ("group", "name", "register", "split", "repo", "licence")
        writer.writerow(fields)
        for lang in LANGUAGES:
            authors = read_authors(folder, lang)
            writer.writerows(sorted([author[field] for field in fields] for author in authors))


def main(folder):
    tables = {lang: build_table(folder, lang) for lang in LANGUAGES}
    fit_all(
        {
            lang: (table, make_folds(table), make_strange_folds(table))
            for lang, table in tables.items()
        }
    )
    write_credits(folder)


if __name__ == "__main__":
    main(sys.argv[1]) if len(sys.argv) == 2 else sys.exit(__doc__)
