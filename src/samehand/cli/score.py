"""samehand score"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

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
from samehand.cli.voice_options import (
    draft_files,
    files_argument,
    html_option,
    note,
    open_workshop,
    panel_options,
    voice_options,
)
from samehand.judges.protocol import Axis
from samehand.lab import Lab
from samehand.report.score_text import limit_lines, score_lines
from samehand.routes.asker import Asker
from samehand.routes.catalog import OUTSIDE
from samehand.voice import batch
from samehand.voice.author import VoiceChoice
from samehand.voice.panels import PanelChoice
from samehand.voice.results import Score
from samehand.voice.scorers import scorer_for

_AXES: dict[str, list[Axis]] = {
    "voice": ["voice"],
    "composition": ["composition"],
    "both": ["voice", "composition"],
}


@click.command()
@files_argument
@voice_options
@panel_options
@click.option(
    "--axis",
    type=click.Choice(list(_AXES)),
    default="voice",
    help="Judge the wording (the default), how the text is built, or both.",
)
@click.option("--transposed", is_flag=True, help="Swap the names first, as a gate does.")
@click.option("--reasons", is_flag=True, help="Print every judge's reasoning on every window.")
@click.option("--cluster", metavar="ADDRESS", help="Run offline judges on a Dask cluster.")
@html_option
@json_option
@spending_options
def command(
    files: Sequence[Path],
    voice: VoiceChoice | None,
    panel: PanelChoice,
    axis: str,
    transposed: bool,
    reasons: bool,
    cluster: str | None,
    html: Path | None,
    as_json: bool,
    lab: Lab,
    spending: Spending,
) -> None:
    """Score FILES (texts, folders, or - for standard input) from 0 to 10 against a voice.

    5 means "can't tell". A score is no proof of authorship.
    """
    workshop, paths = open_workshop(lab, voice), draft_files(files)

    printer = _Printer(as_json, reasons)
    held: list[list[Score]] = []

    async def work(asker: Asker) -> None:
        scorers = [scorer_for(workshop, asker, panel, each, transposed) for each in _AXES[axis]]
        note(scorers[0].panel.notes)
        # Into a pipe, results go as they come, so a long run's memory does not grow. On a
        # terminal they would break up the progress bar, and with packets they are not final.
        by_hand = any(seat.judge.identity.route == OUTSIDE for seat in scorers[0].panel.seats)
        hold = html or by_hand or spending.dry_run or sys.stdout.isatty()
        await batch.score_files(scorers, paths, cluster, held.append if hold else printer.show)

    run_asking(lab, spending, work)
    if html:
        from samehand.report.html import write_score_page

        write_score_page(html, [scored for axes in held for scored in axes], workshop, panel)
    for axes in held:
        printer.show(axes)
    for line in () if as_json else printer.limits:
        say(line)
    raise SystemExit(2 if printer.unread else 3 if printer.incomplete else 0)


@dataclass
class _Printer:
    as_json: bool
    reasons: bool
    unread: bool = False
    incomplete: bool = False
    limits: dict[str, None] = field(default_factory=dict)

    def show(self, axes: list[Score]) -> None:
        self.unread |= bool(axes[0].error)
        self.incomplete |= not all(scored.complete for scored in axes)
        if not self.as_json:
            self.limits |= dict.fromkeys(limit_lines(axes))
        _show(axes, self.as_json, self.reasons)


def _show(axes: Sequence[Score], as_json: bool, reasons: bool) -> None:
    first = axes[0]
    if first.error:
        warn(f"samehand: {first.error}")
    for warning in dict.fromkeys(warning for each in axes for warning in each.warnings):
        warn(f"warning: {first.file}: {warning}")
    if as_json:
        for name, judge in (pair for each in axes for pair in each.judges.items() if pair[1].error):
            warn(f"{first.file}: {name}, {judge.scored} of {judge.total} scored: {judge.error}")
        print_json(first.to_json() | {each.axis: each.to_json() for each in axes[1:]})
    elif not first.error:
        say("\n".join(line for each in axes for line in score_lines(each, reasons=reasons)) + "\n")
