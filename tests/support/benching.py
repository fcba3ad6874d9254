"""A small skill and plan, a scripted agent and a scripted grader, for the benchmark's tests."""

import asyncio
import json
import re
from pathlib import Path

import yaml
from click.testing import CliRunner

from samehand.bench.agents.protocol import Attempt, Event
from samehand.bench.findings.outcomes import conclude
from samehand.bench.freeze import freeze
from samehand.bench.performers import Local
from samehand.bench.plan_file import read_plan
from samehand.bench.report import report_data
from samehand.bench.run import Run
from samehand.bench.runner import Runner, due_episodes
from samehand.cli.main import samehand

SKILL_LINE = "Always weigh the hidden cost of every ornament before you keep it in the work."
SKILL = f"""---
name: plain-speech
description: Helps with wording.
---
# Plain speech

{SKILL_LINE} Apply the **threshold test** last. 慢 → ”ok”
"""


def case(name, **fields):
    checks = [f"Secret rubric line {number} of {name}." for number in (1, 2)]
    return {"id": name, "request": f"Please do {name}.", "checks": checks, **fields}


def write_plan(folder: Path, cases=None, **fields) -> Path:
    skill = folder / "plain-speech"
    skill.mkdir(exist_ok=True)
    if not (skill / "SKILL.md").exists():
        (skill / "SKILL.md").write_text(SKILL, encoding="utf-8")
    plan = {"skill": "plain-speech", "cases": cases or [case("one"), case("two")], **fields}
    (folder / "plan.yaml").write_text(yaml.safe_dump(plan, sort_keys=False), encoding="utf-8")
    return folder / "plan.yaml"


def frozen(folder: Path, cases=None, **fields) -> Run:
    return freeze(read_plan(write_plan(folder, cases, **fields)), folder / "run")


def answer(task, response="Here is the thing.", *events, **fields):
    read = (Event("read", f"{task.skill}/SKILL.md", SKILL, skill=True),) if task.skill else ()
    return Attempt("answered", response, (*read, *events), **{"skill_read": bool(read), **fields})


class Scripted:
    def __init__(self, script=answer):
        self.script, self.tasks = script, []

    async def attempt(self, task):
        self.tasks.append(task)
        return self.script(task)


def perform(run: Run, script=answer, *, again=(), spec="scripted") -> Scripted:
    agent = Scripted(script)
    with run.store.writing():
        due = due_episodes(run, spec, again)
        asyncio.run(Runner(run, Local(spec, agent, run.hidden)).run_all(due, 2))
        conclude(run)
    return agent


def shown_response(prompt):
    return re.search(r"<response-\w+>\n(.*?)\n</response-", prompt, re.DOTALL)[1]


def marked(prompt, marks=None, *, quote=None):
    """A reply in the form that the prompt asks for: all passes, but for `marks`."""
    form = json.loads(
        re.findall(r'^\{"sheet".*?\}$(?!\n[ "])', prompt, re.DOTALL | re.MULTILINE)[-1]
    )
    if "guess" in form:
        return json.dumps({**form, "guess": "skill"})
    quote = shown_response(prompt)[:12] if quote is None else quote
    for section, usual in (("checks", "pass"), ("critical", "no")):
        for name in form[section]:
            mark = (marks or {}).get(name, usual)
            form[section][name] = {"mark": mark, "quote": quote, "reason": "Because."}
    return f"My grade:\n```json\n{json.dumps(form)}\n```"


def use_api(folder: Path, api) -> None:
    config = f'[routes.mock]\nbase_url = "{api.url}"\nbackoff = 0\nretries = 0\n'
    (folder / "samehand.toml").write_text(config, encoding="utf-8")


def cli(*arguments, code=0):
    result = CliRunner().invoke(samehand, [str(a) for a in arguments], catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def grade(*options, code=0, run="run"):
    return cli(
        "bench", "grade", run, "--grader", "mock:a", "--grader", "mock:b", *options, code=code
    )


def report(folder="run"):
    return report_data(Run.open(Path(folder)))


def outcomes(folder="run"):
    data = report(folder)
    return {e["id"]: e["outcome"] for e in data["episodes"] + data["continuations"]}


def limit_ids(folder="run"):
    return {limit["id"] for limit in report(folder)["limits"]}
