"""samehand gate"""

from collections.abc import Sequence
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
    PATH,
    axis_option,
    draft_files,
    files_argument,
    note,
    open_workshop,
    panel_options,
    voice_options,
)
from samehand.judges.protocol import Axis
from samehand.lab import Lab
from samehand.report import ci
from samehand.report.finding_text import owed_lines
from samehand.report.score_text import gate_lines
from samehand.routes.asker import Asker
from samehand.voice.author import VoiceChoice
from samehand.voice.batch import each_draft, read_drafts
from samehand.voice.gating import Gate, GateResult
from samehand.voice.panels import PanelChoice


@click.command()
@files_argument
@voice_options
@panel_options
@axis_option
@click.option(
    "--provisional", is_flag=True, help="Go on with an unaudited or inconclusive instrument."
)
@click.option("--junit", type=PATH, metavar="FILE", help="Also write JUnit XML.")
@click.option("--markdown", type=PATH, metavar="FILE", help="Also write a Markdown summary.")
@json_option
@spending_options
def command(
    files: Sequence[Path],
    voice: VoiceChoice | None,
    panel: PanelChoice,
    axis: Axis,
    provisional: bool,
    junit: Path | None,
    markdown: Path | None,
    as_json: bool,
    lab: Lab,
    spending: Spending,
) -> None:
    """Pass or fail FILES against the voice's band, with their names transposed.

    Exits with 0 if all pass, 1 if any fails, and 3 if any gets no verdict.
    """
    workshop, paths = open_workshop(lab, voice), draft_files(files)

    async def work(asker: Asker) -> list[GateResult]:
        gate = Gate(workshop, asker, panel, axis, provisional=provisional)
        note(gate.panel.notes)
        found: list[GateResult] = []
        await each_draft(read_drafts(paths), gate.check, gate.unread, found.append)
        return found

    results = run_asking(lab, spending, work)
    for result in results:
        for warning in result.scored.warnings if result.scored else ():
            warn(f"warning: {result.file}: {warning}")
        if as_json:
            print_json(result.to_json())
        else:
            say("\n".join(gate_lines(result)))
    if as_json:
        for claim in dict.fromkeys(result.claim for result in results if result.verdict == "none"):
            warn(claim)
    elif results[0].owed:
        say("\n".join(owed_lines(results[0].owed)))
    for path, write in ((junit, ci.junit), (markdown, ci.markdown)):
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(write(results), encoding="utf-8")
    raise SystemExit(_exit_code(results))


def _exit_code(results: Sequence[GateResult]) -> int:
    if any(result.scored and result.scored.error for result in results):
        return 2
    verdicts = {result.verdict for result in results}
    return 3 if "none" in verdicts else int("fail" in verdicts)
