"""A revision against its parent: the earlier cases are its regression test."""

from collections import Counter

from samehand.bench.findings.outcomes import NOT_RUN, RANKS, all_outcomes
from samehand.bench.run import Record, Run, episode_id
from samehand.errors import InputError

SCHEMA = 1


def earlier_cases(parent: Run, revision: Run) -> dict[str, str]:
    """Each of the parent's cases, and its id in the revision."""
    named = revision.manifest["parent"] or {}
    if named.get("frozen_hash") != parent.store.sums["manifest.json"]:
        raise InputError(
            f"{revision.store.folder} is not a revision of {parent.store.folder}. Name the parent "
            "first, and make a revision with `bench freeze PLAN --out NEW --parent OLD --label L`."
        )
    hashes = revision.manifest["case_hashes"]
    ids = {case_hash: name for name, case_hash in hashes.items()}
    return {
        name: name if hashes.get(name) == case_hash else ids[case_hash]
        for name, case_hash in parent.manifest["case_hashes"].items()
    }


def compare(parent: Run, revision: Run) -> Record:
    ids = earlier_cases(parent, revision)
    for run in (parent, revision):
        run.store.require_intact()
    before, after = all_outcomes(parent)["first"], all_outcomes(revision)["first"]
    rows = []
    for name, episode in parent.episodes.items():
        if episode.condition == "skill" and episode.repeat <= revision.plan.repeats:
            then = before[name]
            now = after.get(episode_id(ids[episode.case.id], "skill", episode.repeat), NOT_RUN)
            rows.append(
                {"episode": name, "parent": then, "revision": now, "change": _change(then, now)}
            )
    return {
        "schema": SCHEMA,
        "parent": _about(parent),
        "revision": _about(revision),
        "episodes": rows,
        "changes": dict(Counter(row["change"] for row in rows)),
        "new_cases": [c for c in revision.manifest["case_hashes"] if c not in set(ids.values())],
        "also_changed": _also_changed(parent, revision),
    }


def _change(then: str, now: str) -> str:
    if then not in RANKS or now not in RANKS:
        return "same" if then == now == "nothing-to-continue" else "unknown"
    if RANKS[then] == RANKS[now]:
        return "same"
    return "better" if RANKS[now] > RANKS[then] else "worse"


def _about(run: Run) -> Record:
    return {
        "label": run.manifest["label"],
        "run_hash": run.store.hash,
        "skill_hash": run.manifest["skill"]["hash"],
    }


def _conditions(run: Run) -> Record:
    attempts = run.answered()
    grades = (g for t in attempts for g in run.numbered(f"grades/{run.sheet_id(t)}"))
    return {
        "the agent": {(t.start["agent"], (t.result or {})["model"]) for t in attempts},
        "the graders": {grade["by"] for grade in grades},
        "the shared checks": [run.plan.shared_checks],
        "the critical failures": [run.plan.critical_failures],
        "the repeats": run.plan.repeats,
        "the limits": run.plan.limits,
    }


def _also_changed(parent: Run, revision: Run) -> list[str]:
    """What else, besides the skill, could explain a difference."""
    then, now = _conditions(parent), _conditions(revision)
    return [name for name in then if then[name] and now[name] and then[name] != now[name]]
