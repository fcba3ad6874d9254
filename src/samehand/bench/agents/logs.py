"""Make an attempt fit to keep: no key, no local path, and the skill's text marked."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from samehand.bench.agents.protocol import Attempt, Event, Limits, Task
from samehand.bench.agents.skill import SkillText, skill_text
from samehand.bench.sandbox import WORKSPACE, Completed
from samehand.routes.programs.scrubbing import Scrubber, secrets_in

SKILLS = "/skills"


def skill_place(skill: Path) -> str:
    return f"{SKILLS}/{skill.name}"


def tidy(
    attempt: Attempt,
    task: Task,
    *,
    secrets: Iterable[str] = (),
    paths: Mapping[str, str] | None = None,
) -> Attempt:
    scrub = Scrubber([*secrets_in(), *secrets], {**_local_paths(task), **(paths or {})})
    events = [
        replace(event, subject=scrub(event.subject), output=scrub(event.output))
        for event in attempt.events
    ]
    if task.skill is not None and not all(event.skill for event in events):
        text = skill_text(task.skill, task.request)
        events = [replace(event, skill=_shows(event, task.skill.name, text)) for event in events]
    return replace(
        attempt,
        response=scrub(attempt.response),
        events=tuple(events),
        detail=scrub(attempt.detail),
        settings={
            name: scrub(value) if isinstance(value, str) else value
            for name, value in attempt.settings.items()
        },
    )


def _shows(event: Event, name: str, text: SkillText) -> bool:
    whole = f"{event.subject}\n{event.output}"
    said = event.kind == "message" and name in whole and "skill" in whole.casefold()
    return event.skill or said or f"skills/{name}" in whole or text.quoted_in(whole)


def _local_paths(task: Task) -> dict[str, str]:
    paths = {str(Path.home()): "~"}
    for prefix in (sys.base_prefix, sys.prefix):
        if not prefix.startswith("/usr"):
            paths[prefix] = "/python"
    places = {task.workspace: WORKSPACE, **dict.fromkeys(task.hidden, "/hidden")}
    if task.skill is not None:
        places[task.skill] = skill_place(task.skill)
    for path, shown in places.items():
        paths[str(path.absolute())] = paths[str(path.resolve())] = shown
    # A path that the request itself names is the author's text, and a check may look for it.
    return {path: shown for path, shown in paths.items() if path not in task.request}


def why_stopped(done: Completed, limits: Limits) -> str:
    """The limit that ended a command, or nothing."""
    if done.timed_out:
        return f"Stopped at the time limit of {limits.command_seconds:g} s."
    if done.out_of_memory:
        return f"Stopped at the memory limit of {limits.memory_mb:,} MB."
    if done.truncated:
        return f"Stopped at the output limit of {limits.output_bytes:,} bytes."
    return ""
