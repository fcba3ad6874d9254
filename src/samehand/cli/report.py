"""samehand report"""

from collections.abc import Sequence
from pathlib import Path

import click

from samehand.cli.options import lab_option, say, warn
from samehand.cli.voice_options import (
    axis_option,
    draft_files,
    open_workshop,
    panel_options,
    voice_options,
)
from samehand.errors import InputError
from samehand.judges.protocol import Axis
from samehand.lab import Lab
from samehand.report.html.lab import Drafts, write_lab_page
from samehand.voice.author import VoiceChoice
from samehand.voice.panels import PanelChoice


@click.command()
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, path_type=Path))
@click.option(
    "--out",
    type=click.Path(dir_okay=False, path_type=Path),
    default="samehand-report.html",
    show_default=True,
    help="The page to write.",
)
@voice_options
@panel_options
@axis_option
@click.option("--transposed", is_flag=True, help="Show the scores with the names swapped.")
@lab_option
def command(
    files: Sequence[Path],
    out: Path,
    voice: VoiceChoice | None,
    panel: PanelChoice,
    axis: Axis,
    transposed: bool,
    lab: Lab,
) -> None:
    """Write the lab's findings, history and owed work as one HTML page. No model is called.

    --voice keeps to one voice. With FILES, the page opens with their scores: a model judge's
    from the ledger, so name the judges as you did to `samehand score`.
    """
    if not files and (panel != PanelChoice() or transposed or axis != "voice"):
        raise InputError("The judges, --axis and --transposed pick among scores. Name the FILES.")
    workshop = open_workshop(lab, voice) if voice or files else None
    drafts = Drafts(draft_files(files), panel, axis, transposed) if files else None
    if drafts and out.resolve() in {file.resolve() for file in drafts.files}:
        raise InputError(f"{out} is one of the drafts. Give the page another name with --out.")
    for problem in write_lab_page(out, lab, workshop, drafts):
        warn(f"warning: {problem}")
    say(f"Wrote {out}.")
