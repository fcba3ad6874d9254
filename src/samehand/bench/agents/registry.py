"""From an agent's spec to the agent."""

from pathlib import Path
from typing import TYPE_CHECKING

from samehand.bench.agents.command import CommandAgent
from samehand.bench.agents.protocol import Agent
from samehand.bench.sandbox import find_sandbox
from samehand.errors import InputError

if TYPE_CHECKING:
    from samehand.routes.asker import Asker


def make_agent(
    spec: str, asker: "Asker", *, allow_unsandboxed: bool = False, hidden: tuple[Path, ...] = ()
) -> Agent:
    """`hidden` adds to what each task hides: the lab's ledger, for one."""
    kind, _, rest = spec.strip().partition(":")
    if kind == "command":
        return CommandAgent(rest, find_sandbox(allow_unsandboxed), hidden)
    raise InputError(f"Unknown agent {spec!r}.")
