"""samehand probe"""

from collections.abc import Sequence
from pathlib import Path

import click

from samehand.cli.experiment_options import materials_options, show_finding
from samehand.cli.options import Spending, json_option, run_asking, spending_options
from samehand.cli.voice_options import (
    PATH,
    html_option,
    open_workshop,
    panel_options,
    voice_options,
)
from samehand.lab import Lab
from samehand.voice.author import VoiceChoice
from samehand.voice.experiment.materials import Materials
from samehand.voice.panels import PanelChoice
from samehand.voice.probing import Particulars, run_probe


@click.command()
@click.argument("name")
@voice_options
@panel_options
@materials_options
@click.option("--via", metavar="ROUTE", help="relay: the new transport.")
@click.option(
    "--native", multiple=True, metavar="SPEC", help="accent: a native decider to compare with."
)
@click.option(
    "--prompt", type=PATH, metavar="FILE", help="framing: your own judge prompt, as one more cell."
)
@click.option(
    "--length",
    multiple=True,
    type=click.IntRange(2, 32),
    help="length: a length to try, in windows.  [default: 2 and 4]",
)
@html_option
@json_option
@spending_options
def command(
    name: str,
    voice: VoiceChoice | None,
    panel: PanelChoice,
    materials: Materials,
    via: str | None,
    native: Sequence[str],
    prompt: Path | None,
    length: Sequence[int],
    html: Path | None,
    as_json: bool,
    lab: Lab,
    spending: Spending,
) -> None:
    """Run the probe NAME: composition, framing, length, accent, relay, or your own FILE.py."""
    workshop, extra = (
        open_workshop(lab, voice, hold_out=True),
        Particulars(via, native, prompt, length),
    )
    finding = run_asking(
        lab, spending, lambda asker: run_probe(name, workshop, asker, panel, materials, extra)
    )
    show_finding(lab, finding, as_json, html)
    if finding.unfinished:
        raise SystemExit(3)
