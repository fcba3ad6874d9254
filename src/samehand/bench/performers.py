"""Performing attempts in this process, or through packets."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from samehand.bench.agents.protocol import Agent
from samehand.bench.episode import Done, Job, collect, furnish, perform, task_in
from samehand.bench.outside import ask_outside
from samehand.routes.asker import Asker


@dataclass
class Local:
    spec: str
    agent: Agent
    hidden: tuple[Path, ...] = ()
    outside: bool = False

    async def perform(self, job: Job) -> Done:
        return await perform(self.agent, job, self.hidden)


@dataclass
class Outside:
    """Its workspaces outlive the command, since the answers come later."""

    spec: str
    asker: Asker
    rooms: Path
    hidden: tuple[Path, ...] = ()
    outside: bool = True

    async def perform(self, job: Job) -> Done | None:
        room = self.rooms.resolve() / job.id
        task = task_in(room, job, self.hidden)
        if fresh := not (room / "ready").exists():
            shutil.rmtree(room, ignore_errors=True)
            furnish(task, job)
            (room / "ready").touch()
        attempt = await ask_outside(self.asker, self.spec, task, job)
        if attempt and fresh:
            lost = "Its workspace was gone when the answer came, so any files it wrote are lost."
            attempt = replace(attempt, detail=lost)
        return collect(task, job, attempt) if attempt else None
