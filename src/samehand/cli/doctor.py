"""samehand doctor"""

import asyncio
from collections.abc import Sequence

import click

from samehand.bench.agents.doctor import check_setup
from samehand.cli.options import json_option, lab_option, print_json, say
from samehand.lab import Lab
from samehand.lab.checkup import check_routes
from samehand.report.plain import columns

_STATES = {True: "ok", False: "PROBLEM", None: "not set up"}


@click.command()
@click.option("--judge", multiple=True, metavar="SPEC", help="Check this judge too.")
@json_option
@lab_option
def command(judge: Sequence[str], as_json: bool, lab: Lab) -> None:
    """Check the lab's routes, the sandbox and the agent programs. Exits with 1 on a problem."""
    checks = [*asyncio.run(check_routes(lab, judge)), *check_setup()]
    if as_json:
        print_json(
            {"schema": 1, "checks": [{"name": n, "ok": ok, "detail": d} for n, ok, d in checks]}
        )
    else:
        say("\n".join(columns([[_STATES[ok], name, detail] for name, ok, detail in checks], 0)))
    if any(ok is False for _, ok, _ in checks):
        raise SystemExit(1)
