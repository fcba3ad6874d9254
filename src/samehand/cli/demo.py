"""samehand demo"""

import contextlib
import tempfile
from pathlib import Path

import click

from samehand.cli.options import say
from samehand.report.plain import paragraph

_PACKAGE = Path(__file__).parents[1]
_ABOUT_SCORING = (
    "The voice is five of Woodrow Wilson's annual messages (public domain), and five by other "
    "presidents of his day serve as impostors. The drafts are the middle of his message of 1915, "
    "and of Theodore Roosevelt's of 1905. This is a picked example, and no measurement."
)
_ABOUT_AUDITING = (
    "Can a judge be trusted? Here is a simulated one that only looks for names it knows. The audit "
    "swaps the names in real passages by James K. Polk, and sets them against model-written fakes "
    "that keep his names."
)


def _example(name: str) -> Path:
    """A wheel carries the examples inside the package; a checkout has them at its root."""
    packaged = _PACKAGE / "examples" / name
    return packaged if packaged.exists() else _PACKAGE.parents[1] / "examples" / name


@click.command()
@click.argument("which", type=click.Choice(["voice", "bench"]), default="voice")
def command(which: str) -> None:
    """Score real prose and audit a judge; or, with `bench`, verify and report a skill benchmark."""
    if which == "bench":
        from samehand.cli.bench import show_example

        show_example(_example("taste-and-elegance") / "run")
        return
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        _voice_demo(Path())


def _voice_demo(here: Path) -> None:
    from samehand import api
    from samehand.report.finding_text import ruling_lines, ruling_title
    from samehand.report.score_text import limit_lines, score_lines
    from samehand.voice.demo import DRAFTS, lay_out

    lay_out(here)
    say(paragraph(_ABOUT_SCORING, 0))
    say(f"\n$ samehand score {' '.join(DRAFTS)} --voice wilson --impostors peers\n")
    scores = [api.score(Path(draft), "wilson", impostors="peers", lab=here) for draft in DRAFTS]
    for scored in scores:
        say("\n".join(score_lines(scored)) + "\n")
    say("\n".join(limit_lines(scores)) + "\n")

    say(paragraph(_ABOUT_AUDITING, 0))
    say("\n$ samehand audit --voice polk --stimuli demo-fakes --judge simulated:names\n")
    finding = api.audit("polk", stimuli=_example("demo-fakes"), judges="simulated:names", lab=here)
    for name, ruling in finding.judges.items():
        say("\n".join([ruling_title(finding, name), *ruling_lines(ruling)]))
    say("\nNext: samehand score DRAFT --voice FOLDER, on your own writing.")
