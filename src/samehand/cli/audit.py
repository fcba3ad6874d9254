"""samehand audit"""

import asyncio
from pathlib import Path

import click

from samehand.cli.experiment_options import materials_options, show_finding
from samehand.cli.options import Spending, json_option, run_asking, spending_options
from samehand.cli.voice_options import (
    PATH,
    axis_option,
    html_option,
    open_workshop,
    panel_options,
    voice_options,
)
from samehand.errors import InputError
from samehand.judges.protocol import Axis
from samehand.lab import Lab
from samehand.voice.auditing import audit
from samehand.voice.author import VoiceChoice
from samehand.voice.experiment.materials import Materials
from samehand.voice.panels import PanelChoice
from samehand.voice.score_table import Entry, audit_entries, is_inspect_log, read_entries


@click.command()
@voice_options
@panel_options
@materials_options
@axis_option
@click.option(
    "--scores",
    type=PATH,
    metavar="TABLE",
    help="Audit verdicts made elsewhere: CSV, TSV, xlsx, JSON Lines, or an Inspect log.",
)
@html_option
@json_option
@spending_options
def command(
    voice: VoiceChoice | None,
    panel: PanelChoice,
    materials: Materials,
    axis: Axis,
    scores: Path | None,
    html: Path | None,
    as_json: bool,
    lab: Lab,
    spending: Spending,
) -> None:
    """Grade each judge: forensic, fit-for-purpose, blocked or inconclusive."""
    if scores is None:
        workshop = open_workshop(lab, voice, hold_out=True)
        finding = run_asking(
            lab, spending, lambda asker: audit(workshop, asker, panel, materials, axis)
        )
    elif voice or panel.given or materials.stimuli or materials.writer:
        raise InputError(
            "--scores brings its own judges and verdicts. Leave out --voice, --judge, --stimuli "
            "and --writer."
        )
    else:
        finding = asyncio.run(audit_entries(lab, _entries(scores), scores, axis))
    show_finding(lab, finding, as_json, html)
    if scores is None and not finding.complete:
        raise SystemExit(3)


def _entries(path: Path) -> list[Entry]:
    if not is_inspect_log(path):
        return read_entries(path)
    try:
        from samehand.integrations.inspect import read_log
    except ImportError as error:
        raise InputError(
            f"{path} is an Inspect log. Install samehand's `inspect` extra to read it."
        ) from error
    return read_log(path)
