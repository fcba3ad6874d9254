"""samehand status"""

import asyncio
from typing import Any

import click

from samehand.cli.options import json_option, lab_option, print_json, say, warn
from samehand.lab import Lab
from samehand.report.finding_text import status_lines
from samehand.voice.status import Survey


@click.command()
@json_option
@lab_option
def command(as_json: bool, lab: Lab) -> None:
    """Show every voice's instrument, grade and band, and the owed work. No model is called."""

    async def survey() -> dict[str, Any]:
        async with lab.asker() as asker:
            return Survey(lab, asker).report()

    status = asyncio.run(survey())
    for problem in status["problems"]:
        warn(f"warning: {problem}")
    if as_json:
        print_json(status)
    else:
        say("\n".join(status_lines(status)))
