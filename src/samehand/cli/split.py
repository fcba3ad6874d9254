"""samehand split"""

import click

from samehand.cli.options import json_option, lab_option, print_json, say
from samehand.cli.voice_options import open_workshop, voice_options
from samehand.lab import Lab
from samehand.report.plain import columns
from samehand.voice.author import VoiceChoice


@click.command()
@voice_options
@click.option(
    "--redo",
    is_flag=True,
    help="Divide the texts afresh, and save that. Findings and bands may go stale.",
)
@json_option
@lab_option
def command(voice: VoiceChoice | None, redo: bool, as_json: bool, lab: Lab) -> None:
    """Show which works give the exemplars, the audit's passages and the band's."""
    workshop = open_workshop(lab, voice, hold_out=True)
    workshop = workshop.redone() if redo else workshop
    assert workshop.split is not None
    roles = {
        role: list(dict.fromkeys(part.work for part in workshop.split.parts if part.role == role))
        for role in ("reference", "audit", "calibration")
    }
    exemplars = list(workshop.reference.exemplars)
    counts = [
        len(exemplars),
        len(workshop.held_out("audit")),
        len(workshop.held_out("calibration")),
    ]
    if as_json:
        passages = dict(zip(roles, counts, strict=True))
        print_json({"schema": 1, "works": roles, "passages": passages, "exemplars": exemplars})
        return
    rows = [
        [role, f"{count} passages", ", ".join(works)]
        for (role, works), count in zip(roles.items(), counts, strict=True)
    ]
    say("\n".join(columns(rows, 0)))
