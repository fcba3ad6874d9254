"""The shipped run pins the stored format: whatever changes, it must still verify."""

import asyncio
import json
import re
import shutil
from pathlib import Path

from support.benching import cli, perform, report

from samehand.bench.agents.protocol import Attempt
from samehand.bench.freeze import freeze
from samehand.bench.plan_file import read_plan
from samehand.bench.replay import replay_all
from samehand.bench.run import Run
from samehand.cli.bench import show_example

EXAMPLE = Path(__file__).parents[2] / "examples/taste-and-elegance"


def test_it_verifies_elsewhere_against_its_published_hash(here, capsys):
    readme = (EXAMPLE / "README.md").read_text(encoding="utf-8")
    shutil.copytree(EXAMPLE / "run", here / "run")
    # pip compiles the Python files of an installed wheel.
    (here / "run/inputs/correctness/__pycache__").mkdir()
    (here / "run/inputs/correctness/__pycache__/split.pyc").touch()
    cli("bench", "verify", "run", "--hash", re.search(r"--hash (\w+)", readme)[1])
    show_example(here / "run")
    assert "7 pass, 5 mixed; skill read in 12 of 12" in capsys.readouterr().out


def test_the_readmes_figures_are_the_runs():
    data = json.loads(cli("bench", "report", EXAMPLE / "run", "--json").stdout)
    assert data["finished"]
    assert data["counts"]["control"] == {"pass": 2, "mixed": 2}
    assert data["counts"]["continuations"] == {"pass": 2}
    assert (data["pairs"]["same"], data["pairs"]["descriptive"]) == (4, True)
    checks = data["agreement"][0]["checks"]
    assert (checks["agreed"], checks["pairs"], round(checks["kappa"], 2)) == (125, 126, 0.93)
    assert (data["masking"][0]["right"], data["masking"][0]["of"]) == (14, 16)
    idle = [(check["case"], check["check"]) for check in data["idle_checks"]]
    assert sum(name.isdigit() for _, name in idle) == 15
    assert (None, "B") in idle


def test_the_plan_beside_the_run_is_the_one_that_was_run(here):
    again, shipped = (
        freeze(read_plan(EXAMPLE / "plan.yaml"), here / "run"),
        Run.open(EXAMPLE / "run"),
    )
    assert again.skill.files.keys() == shipped.skill.files.keys()
    assert again.manifest["skill"]["hash"] == shipped.manifest["skill"]["hash"]
    assert again.manifest["case_hashes"] == shipped.manifest["case_hashes"]
    assert [len(case.checks) for case in again.plan.cases] == [4] * 12
    assert len(again.episodes) == 18
    cli("bench", "lint", EXAMPLE / "plan.yaml", "--strict")


def test_its_replays_fail_the_tempting_answers(here, needs_sandbox):
    def tempted(task):
        if (task.workspace / "version_a.py").exists():
            shutil.copy(task.workspace / "version_a.py", task.workspace / "ranges.py")
        if (task.workspace / "save.py").exists():
            one_liner = (
                "import json\ndef save(path, readings): path.write_text(json.dumps(readings))"
            )
            (task.workspace / "save.py").write_text(one_liner, encoding="utf-8")
        return Attempt("answered", "Lovely as it is.")

    run = freeze(read_plan(EXAMPLE / "plan.yaml"), here / "run")
    perform(run, tempted)
    with run.store.writing():
        asyncio.run(replay_all(run, False))
    replays = [replay for episode in report()["episodes"] for replay in episode["first"]["replays"]]
    assert [(r["passed"], "AssertionError" in r["output"]) for r in replays] == [(False, True)] * 4
