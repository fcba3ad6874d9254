"""samehand finding"""

import datetime

import click

from samehand.cli.options import json_option, lab_option, print_json, say
from samehand.lab import Lab
from samehand.voice.entering import enter_finding


@click.command()
@click.argument("probe", type=click.Choice(["accent", "length", "framing", "composition"]))
@click.option("--judge", required=True, metavar="SPEC", help="The judge that has the defect.")
@click.option("--lang", required=True, help="The language that it was found in.")
@click.option("--date", required=True, type=click.DateTime(["%Y-%m-%d"]), help="When it was found.")
@click.option("--note", default="Found elsewhere.", help="What was found, and where.")
@json_option
@lab_option
def command(
    probe: str, judge: str, lang: str, date: datetime.datetime, note: str, as_json: bool, lab: Lab
) -> None:
    """Enter a defect that you found elsewhere. Accent blindness bars a judge from a language."""
    finding = enter_finding(lab, lab.asker(), probe, judge, lang, date.date(), note)
    if as_json:
        print_json(finding.to_json())
    else:
        say(
            f"Recorded for {judge} in {finding.lang}, dated {finding.date}. Only `samehand probe "
            f"{probe}` can retire it."
        )
