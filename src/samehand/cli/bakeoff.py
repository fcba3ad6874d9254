"""samehand bakeoff"""

from collections.abc import Sequence
from pathlib import Path

import click

from samehand.cli.experiment_options import passages_option, show_finding, stimuli_option
from samehand.cli.options import Spending, json_option, run_asking, spending_options
from samehand.cli.voice_options import (
    PATH,
    axis_option,
    html_option,
    open_workshop,
    panel_options,
    voice_options,
)
from samehand.judges.protocol import Axis
from samehand.lab import Lab
from samehand.voice.author import VoiceChoice
from samehand.voice.bakeoff import Field, bakeoff
from samehand.voice.experiment.materials import Materials
from samehand.voice.panels import PanelChoice


@click.command()
@voice_options
@panel_options
@click.option(
    "--writer", multiple=True, metavar="SPEC", help="A model that competes, once with each prompt."
)
@click.option(
    "--prompt",
    multiple=True,
    metavar="NAME",
    help="few-shot (the default), plan, restrained, or a file of your own.",
)
@click.option(
    "--entry",
    multiple=True,
    type=PATH,
    metavar="DIR",
    help="A folder of finished texts that competes.",
)
@click.option(
    "--briefs", type=PATH, help="A file with a brief on each line, or a folder of briefs."
)
@click.option(
    "--chosen-by",
    multiple=True,
    metavar="SPEC",
    help="A judge that was used to choose among the drafts.",
)
@stimuli_option
@passages_option
@axis_option
@html_option
@json_option
@spending_options
def command(
    voice: VoiceChoice | None,
    panel: PanelChoice,
    writer: Sequence[str],
    prompt: Sequence[str],
    entry: Sequence[Path],
    briefs: Path | None,
    chosen_by: Sequence[str],
    stimuli: Path | None,
    passages: int,
    axis: Axis,
    html: Path | None,
    as_json: bool,
    lab: Lab,
    spending: Spending,
) -> None:
    """Rank writers, prompts or folders of text, transposed, beside the author and flat prose."""
    workshop = open_workshop(lab, voice, hold_out=True)
    field, materials = (
        Field(writer, prompt, entry, briefs, chosen_by),
        Materials(stimuli, None, passages),
    )
    finding = run_asking(
        lab, spending, lambda asker: bakeoff(workshop, asker, panel, materials, field, axis)
    )
    show_finding(lab, finding, as_json, html)
    if not finding.complete or finding.options["ranking"] is None:
        raise SystemExit(3)
