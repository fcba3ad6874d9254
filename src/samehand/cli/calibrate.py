"""samehand calibrate"""

from pathlib import Path

import click

from samehand.cli.experiment_options import MOST_PASSAGES, stimuli_option, writer_option
from samehand.cli.options import (
    FiniteRange,
    Spending,
    json_option,
    print_json,
    run_asking,
    say,
    spending_options,
)
from samehand.cli.voice_options import (
    axis_option,
    note,
    open_workshop,
    panel_options,
    voice_options,
)
from samehand.judges.protocol import Axis
from samehand.lab import Lab
from samehand.report.finding_text import band_lines, owed_lines
from samehand.routes.asker import Asker
from samehand.voice.author import VoiceChoice
from samehand.voice.bands import Band, Purpose
from samehand.voice.calibrating import CALIBRATION_PASSAGES, Calibration, Terms
from samehand.voice.experiment.materials import Materials
from samehand.voice.fitness import Fitness, assess
from samehand.voice.panels import PanelChoice, as_of_today


@click.command()
@voice_options
@panel_options
@stimuli_option
@writer_option
@axis_option
@click.option(
    "--false-rejection",
    type=FiniteRange(0.001, 0.5),
    default=0.1,
    show_default=True,
    help="How often the real author may be rejected.",
)
@click.option(
    "--purpose",
    type=click.Choice(["fit", "forensic"]),
    default="fit",
    help="fit (the default): on-voice prose, so mimics may pass. forensic: the author's own hand.",
)
@click.option(
    "--passages",
    type=click.IntRange(1, MOST_PASSAGES),
    default=CALIBRATION_PASSAGES,
    show_default=True,
    help="Most real passages to use.",
)
@click.option("--named", is_flag=True, help="Leave the names in. The band then owes the audit.")
@click.option("--band", type=FiniteRange(0, 10), help="Type a band in. It then owes the audit.")
@click.option(
    "--anchor-to",
    metavar="WORK",
    help="Record the decision to gate on recognition of this one work.",
)
@click.option("--reason", help="Why the band comes out lower, or why it is anchored.")
@json_option
@spending_options
def command(
    voice: VoiceChoice | None,
    panel: PanelChoice,
    stimuli: Path | None,
    writer: str | None,
    axis: Axis,
    false_rejection: float,
    purpose: Purpose,
    passages: int,
    named: bool,
    band: float | None,
    anchor_to: str | None,
    reason: str | None,
    as_json: bool,
    lab: Lab,
    spending: Spending,
) -> None:
    """Set the pass mark for a voice, form and panel, from transposed, held-out real passages."""
    workshop = open_workshop(lab, voice, hold_out=True)
    terms = Terms(false_rejection, purpose, passages, named, band, anchor_to, reason)

    async def work(asker: Asker) -> tuple[Band, Fitness]:
        calibration = Calibration(workshop, asker, panel, terms, axis)
        found = await calibration.set_band(Materials(stimuli, writer))
        return found, assess(workshop, panel, axis, as_of_today(workshop, calibration.panel.seats))

    found, fitness = run_asking(lab, spending, work)
    note([*found.notes, *([f"it cannot gate yet: {fitness.refusal}"] if fitness.refusal else [])])
    if as_json:
        print_json({**found.to_json(), "owed": [item.model_dump() for item in fitness.owed]})
    else:
        say("\n".join([*band_lines(found), *owed_lines(fitness.owed)]))
