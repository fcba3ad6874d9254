"""The options by which a command is told its voice, its judges and its stimuli."""

import functools
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import click

from samehand.cli.options import Command, warn
from samehand.errors import InputError
from samehand.lab import Lab
from samehand.lab.config import MOST_REPEATS
from samehand.text.reading import find_files
from samehand.voice.author import VoiceChoice
from samehand.voice.panels import PanelChoice
from samehand.voice.workshop import Workshop

PATH = click.Path(path_type=Path)
files_argument = click.argument(
    "files", nargs=-1, required=True, type=click.Path(allow_dash=True, path_type=Path)
)
axis_option = click.option(
    "--axis",
    type=click.Choice(["voice", "composition"]),
    default="voice",
    help="Judge the wording (the default), or how the text is built.",
)


def _fit_for_a_page(
    context: click.Context, option: click.Parameter, path: Path | None
) -> Path | None:
    """Refused now, and not after the calls have been paid for."""
    if path:
        from samehand.report.html.page import check_place

        check_place(path)
    return path


html_option = click.option(
    "--html",
    type=click.Path(dir_okay=False, path_type=Path),
    callback=_fit_for_a_page,
    help="Also write a report page to this file.",
)


def voice_options(command: Command) -> Command:
    """Passes `voice`, a VoiceChoice, or None if there is no --voice."""

    @click.option("--voice", metavar="DIR", help="The author's texts, or a voice in the lab.")
    @click.option("--form", help="One of the voice's forms.")
    @click.option("--lang", help="Overrule the detected language, such as en, zh, de or fr.")
    @click.option("--exemplars", type=PATH, metavar="DIR", help="Pin your own exemplars.")
    @click.option(
        "--impostors",
        type=PATH,
        metavar="DIR",
        help="Other writers of the same kind, for the offline judge.",
    )
    @functools.wraps(command)
    def with_voice(
        *args: Any,
        voice: str | None,
        form: str | None,
        lang: str | None,
        exemplars: Path | None,
        impostors: Path | None,
        **options: Any,
    ) -> Any:
        pins, others = (path.resolve() if path else None for path in (exemplars, impostors))
        choice = None if voice is None else VoiceChoice(voice, form, lang, pins, others)
        return command(*args, voice=choice, **options)

    return with_voice


def panel_options(command: Command) -> Command:
    """Passes `panel`, a PanelChoice."""

    @click.option(
        "--judge",
        multiple=True,
        metavar="SPEC",
        help="offline (the default), a name in the lab, or ROUTE:MODEL. Repeat for several.",
    )
    @click.option(
        "--adviser",
        multiple=True,
        metavar="SPEC",
        help="A judge that is heard, and does not decide.",
    )
    @click.option("--panel", metavar="NAME", help="A panel in the lab.")
    @click.option(
        "--repeats",
        type=click.IntRange(1, MOST_REPEATS),
        help="Separate draws from each model judge.",
    )
    @click.option(
        "--ask-again",
        is_flag=True,
        help="Pay for one more try where a reply was unreadable or refused.",
    )
    @functools.wraps(command)
    def with_panel(
        *args: Any,
        judge: Sequence[str],
        adviser: Sequence[str],
        panel: str | None,
        repeats: int | None,
        ask_again: bool,
        **options: Any,
    ) -> Any:
        return command(
            *args, panel=PanelChoice(judge, adviser, panel, repeats, ask_again), **options
        )

    return with_panel


def open_workshop(lab: Lab, voice: VoiceChoice | None, *, hold_out: bool = False) -> Workshop:
    if voice is None:
        raise InputError("Name the voice with --voice DIR: a folder of the author's texts.")
    workshop = Workshop.open(lab, voice, hold_out=hold_out)
    note(workshop.notes)
    return workshop


def note(notes: Iterable[str]) -> None:
    for text in notes:
        warn(f"note: {text}")


def _is_draft(path: Path) -> bool:
    return path.suffix.lower() in (".doc", ".odt", ".pages", ".rtf") and path.name[0] not in ".~"


def draft_files(paths: Sequence[Path]) -> list[Path]:
    files, skipped = find_files(paths)
    # A draft in a format that cannot be read must fail the run, and not slip past a gate.
    drafts = [name for name, _ in skipped if _is_draft(Path(name))]
    note(f"passed over {name}: {why}" for name, why in skipped if name not in drafts)
    files += map(Path, drafts)
    if not files:
        raise InputError(
            f"{', '.join(map(str, paths))} holds no texts. Name the drafts, or their folder."
        )
    return files
