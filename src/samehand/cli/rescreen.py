"""samehand rescreen"""

import click

from samehand.cli.options import (
    Spending,
    json_option,
    print_json,
    run_asking,
    say,
    spending_options,
    warn,
)
from samehand.lab import Lab
from samehand.report.finding_text import rescreen_lines
from samehand.voice.rescreening import Rescreen
from samehand.voice.status import Survey


@click.command()
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help="Rerun everything, for a refresh that a route does not announce.",
)
@json_option
@spending_options
def command(everything: bool, as_json: bool, lab: Lab, spending: Spending) -> None:
    """Ask each model its version, rerun what is stale, and show what changed."""
    report = run_asking(
        lab, spending, lambda asker: Rescreen(Survey(lab, asker), everything=everything).run()
    )
    if as_json:
        print_json(report)
    else:
        say("\n".join(rescreen_lines(report)))
    for problem in report["problems"]:
        warn(f"samehand: {problem}")
    if report["problems"]:
        raise SystemExit(3)
