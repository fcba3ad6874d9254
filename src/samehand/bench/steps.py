"""The steps that write to a frozen run. Each can be repeated, and does only what is left."""

from collections.abc import AsyncIterator, Callable, Collection, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass

from samehand.bench import cluster
from samehand.bench.agents.registry import make_agent
from samehand.bench.findings.outcomes import conclude
from samehand.bench.grading.adjudicate import adjudicate
from samehand.bench.grading.asking import Evaluator, evaluators
from samehand.bench.grading.grade import Desk
from samehand.bench.outside import is_outside
from samehand.bench.performers import Local, Outside
from samehand.bench.replay import Gate, gate_all, replay_all
from samehand.bench.run import Run, now
from samehand.bench.runner import Performer, Runner, due_episodes
from samehand.errors import InputError
from samehand.lab import Lab
from samehand.routes.asker import Asker

_EPISODES_AT_ONCE = 4


@dataclass(frozen=True)
class Setting:
    lab: Lab
    asker: Asker
    allow_unsandboxed: bool = False
    concurrency: int | None = None
    cluster: str | None = None
    tell: Callable[[str], None] = lambda line: None


@dataclass(frozen=True)
class Grading:
    gate: Gate | None = None
    plants: bool = True
    guess: bool = True
    guesser: str | None = None  # by default, the first grader


@contextmanager
def _writing(run: Run) -> Iterator[None]:
    with run.store.writing():
        count = len(run.store.sums)
        try:
            yield
        finally:
            if len(run.store.sums) > count and not run.store.cut_short:
                conclude(run)


@asynccontextmanager
async def _performer(run: Run, spec: str, setting: Setting) -> AsyncIterator[tuple[Performer, int]]:
    asker, private = setting.asker, setting.lab.ledger.parent
    if setting.cluster and (is_outside(spec) or asker.spend().budget is not None):
        raise InputError("--cluster can go with neither an outside agent nor --budget. Drop one.")
    if is_outside(spec):
        asker.resolve(spec)
        yield Outside(spec, asker, private / "outside", run.hidden), 1
    elif setting.cluster:
        hidden = (*run.hidden, private)
        recipe = cluster.Recipe(spec, setting.lab.config, setting.allow_unsandboxed, hidden)
        async with cluster.connect(setting.cluster, recipe) as workers:
            yield workers, setting.concurrency or workers.threads
    else:
        agent = make_agent(
            spec, asker, allow_unsandboxed=setting.allow_unsandboxed, hidden=(private,)
        )
        yield Local(spec, agent, run.hidden), setting.concurrency or _EPISODES_AT_ONCE


async def run_episodes(
    run: Run,
    spec: str,
    setting: Setting,
    *,
    again: Sequence[str] = (),
    cases: Collection[str] | None = None,
) -> None:
    """Run what is due, then the replays."""
    if setting.asker.dry_run:
        return
    with _writing(run):
        due = due_episodes(run, spec, again, cases)
        async with _performer(run, spec, setting) as (performer, at_once):
            await Runner(run, performer, setting.tell).run_all(due, at_once)
        await replay_all(run, setting.allow_unsandboxed)


async def grade(run: Run, specs: Sequence[str], setting: Setting, options: Grading) -> list[str]:
    """Grade every response that a grader has not seen. Returns why any grade did not come."""
    asker, graders = setting.asker, evaluators(specs)
    for spec in (*specs, *filter(None, [options.guesser])):
        asker.resolve(spec)
    with _writing(run):
        if not run.answered():
            raise InputError(
                f"{run.store.folder} has no response to grade. Run `samehand bench run` first."
            )
        if not asker.dry_run:
            await replay_all(run, setting.allow_unsandboxed)
        if options.gate:
            await gate_all(run, options.gate, record=not asker.dry_run)
        desk = Desk(run, asker)
        names = desk.prepare(plants=options.plants)
        await desk.grade(names, graders)
        # Asking a grader about conditions would unblind it, so that waits until it is done.
        chosen = Evaluator(options.guesser or specs[0])
        busy = chosen in graders and any(desk.lacks("grades", name, chosen) for name in names)
        if options.guess and run.plan.controls and (asker.dry_run or not busy):
            await desk.guess(chosen)
    return list(desk.failures)


async def settle_disputes(run: Run, spec: str, asker: Asker) -> list[str]:
    asker.resolve(spec)
    with _writing(run):
        if not any(name.startswith("grades/") for name in run.store.sums):
            raise InputError(f"{run.store.folder} has no grades. Run `samehand bench grade` first.")
        desk = Desk(run, asker)
        await adjudicate(desk, Evaluator(spec))
    return list(desk.failures)


def note(run: Run, text: str) -> None:
    if not text.strip():
        raise InputError("The note is blank. Say what a reader of this run should know.")
    with _writing(run):
        run.append("notes", {"date": now(), "text": " ".join(text.split())})
