"""Checking a run with no model: every hash, every grade read again, every outcome recomputed."""

from collections.abc import Iterator
from pathlib import Path

from samehand.bench.findings.outcomes import all_outcomes
from samehand.bench.grading import sheets
from samehand.bench.grading.adjudicate import ruling_reader
from samehand.bench.grading.grade import grade_reader, guess_reader
from samehand.bench.run import Record, Run
from samehand.bench.store import SUMS, NewerSchemaError, Store, place

SCHEMA = 1
Problem = tuple[str, str]


def verify(folder: Path, published: str | None = None) -> Record:
    """A forger can redo every hash, so only one that was `published` earlier rules that out."""
    store = Store.open(folder)
    problems = store.faults() or _recompute(store)
    frozen = store.sums.get("manifest.json")
    if published is not None and published.strip().lower() not in (store.hash, frozen):
        problems.append((SUMS, "does not have the hash that was published"))
    outcomes = {} if problems else all_outcomes(Run(store))["first"]
    return {
        "schema": SCHEMA,
        "verified": not problems,
        "run_hash": store.hash,
        "frozen_hash": frozen,
        "files": len(store.sums),
        "problems": [{"file": name, "problem": problem} for name, problem in problems],
        "outcomes": outcomes,
    }


def _recompute(store: Store) -> list[Problem]:
    if "manifest.json" not in store:
        return [("manifest.json", "missing")]
    problems: list[Problem] = []
    try:
        run = Run(store)
        for check in (_frozen, _attempts, _judgements, _outcomes):
            for problem in check(run):
                problems.append(problem)  # one by one, to keep them if the next step breaks
    except NewerSchemaError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError) as error:
        problems.append((SUMS, f"lists records that do not fit together: {error}"))
    return list(dict.fromkeys(problems))


def _held_to(run: Run, expected: dict[str, str], witness: str) -> Iterator[Problem]:
    for name, digest in expected.items():
        if run.store.sums.get(name) != digest:
            how = "edited" if name in run.store else "missing"
            yield name, f"{how}, by the hash in {witness}"


def _frozen(run: Run) -> Iterator[Problem]:
    manifest = run.manifest
    listings = {"skill": manifest["skill"]["files"]}
    for kind in ("inputs", "fixtures"):
        listings |= {f"{kind}/{owner}": files for owner, files in manifest[kind].items()}
    expected = {manifest["plan_file"]: manifest["plan_sha256"]}
    for folder, files in listings.items():
        expected |= {place(folder, name): entry["sha256"] for name, entry in files.items()}
    yield from _held_to(run, expected, "manifest.json")
    for name in run.store.sums:
        if name.startswith(("skill/", "inputs/", "fixtures/")) and name not in expected:
            yield name, "added after the freeze"


def _attempts(run: Run) -> Iterator[Problem]:
    attempts = [attempt for tries in run.tries().values() for attempt in tries]
    folders = {attempt.folder for attempt in attempts}
    for name in run.store.sums:
        if name.startswith("episodes/") and "/".join(name.split("/")[:3]) not in folders:
            yield name, "added: it belongs to no attempt of the plan's episodes"
    for attempt in attempts:
        written = (attempt.result or {}).get("written", {})
        files = {place(f"{attempt.folder}/files", n): e["sha256"] for n, e in written.items()}
        yield from _held_to(run, files, f"{attempt.folder}/result.json")
        sheet = f"sheets/{run.sheet_id(attempt)}.json"
        if sheet in run.store:
            yield from _held_to(run, run.store.read_json(sheet)["sources"], sheet)


def _judgements(run: Run) -> Iterator[Problem]:
    for name in run.store.sums:
        kind, _, rest = name.partition("/")
        if kind not in ("grades", "adjudications", "guesses"):
            continue
        record, sheet = run.store.read_json(name), sheets.read_sheet(run, rest.partition("/")[0])
        if kind == "adjudications":
            read = ruling_reader(sheet, record["disputes"])
        else:
            read = grade_reader(sheet) if kind == "grades" else guess_reader(sheet)
        if read(record["replies"][-1]["text"]).value != record["value"]:
            yield name, "edited: its marks are not those of the reply that it holds"


def _outcomes(run: Run) -> Iterator[Problem]:
    """The last statement's hash covers the earlier ones."""
    name = next((n for n in reversed(run.store.sums) if n.startswith("outcomes/")), None)
    if name is None:
        return
    stated, earlier = run.store.read_json(name), run.store.before(name)
    if stated["run_hash"] != earlier.hash:
        yield SUMS, f"edited, by the hash in {name}"
    for group, outcomes in all_outcomes(Run(earlier)).items():
        for episode in sorted(outcomes.keys() | stated[group].keys()):
            said, found = stated[group].get(episode), outcomes.get(episode)
            if said != found:
                yield name, f"says {said} for {episode}, and the records give {found}"
