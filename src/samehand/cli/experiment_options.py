"""What the commands that end in a finding share."""

import functools
from pathlib import Path
from typing import Any

import click

from samehand.cli.options import Command, print_json, say, warn
from samehand.cli.voice_options import PATH, note
from samehand.lab import Lab
from samehand.report.finding_text import finding_lines, first_errors
from samehand.voice.experiment.materials import Materials
from samehand.voice.findings import Finding
from samehand.voice.split import AUDIT_PASSAGES

MOST_PASSAGES = 1000
stimuli_option = click.option(
    "--stimuli", type=PATH, metavar="DIR", help="Your own stimuli, in a folder per arm."
)
writer_option = click.option(
    "--writer", metavar="SPEC", help="A model to write the stimuli that are missing."
)
passages_option = click.option(
    "--passages",
    type=click.IntRange(1, MOST_PASSAGES),
    default=AUDIT_PASSAGES,
    show_default=True,
    help="Passages an arm.",
)


def materials_options(command: Command) -> Command:
    """Passes `materials`."""

    @stimuli_option
    @writer_option
    @passages_option
    @click.option(
        "--no-early-stop",
        is_flag=True,
        help="Score every passage, even once a contrast is settled.",
    )
    @functools.wraps(command)
    def with_materials(
        *args: Any,
        stimuli: Path | None,
        writer: str | None,
        passages: int,
        no_early_stop: bool,
        **options: Any,
    ) -> Any:
        return command(
            *args, materials=Materials(stimuli, writer, passages, not no_early_stop), **options
        )

    return with_materials


def show_finding(lab: Lab, finding: Finding, as_json: bool, html: Path | None = None) -> None:
    if html:
        from samehand.report.html import write_finding_page

        write_finding_page(html, finding, lab)
    note(finding.notes)
    for line in first_errors(finding):
        warn(line)
    if as_json:
        print_json(finding.to_json())
    else:
        say("\n".join(finding_lines(finding)))
