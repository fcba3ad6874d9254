"""The library: what the commands do, as functions."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any, TypedDict, TypeVar, Unpack

from samehand.errors import InputError, WaitingError
from samehand.judges.protocol import Axis
from samehand.lab import Lab
from samehand.lab.config import MOST_REPEATS
from samehand.routes.asker import Asker
from samehand.text.document import Document
from samehand.text.names import Transposition
from samehand.text.reading import read_file, read_string
from samehand.voice.author import VoiceChoice
from samehand.voice.findings import Finding
from samehand.voice.gating import Gate, GateResult
from samehand.voice.panels import PanelChoice
from samehand.voice.results import Score
from samehand.voice.scorers import scorer_for
from samehand.voice.split import AUDIT_PASSAGES
from samehand.voice.transposing import transpose_text
from samehand.voice.workshop import Workshop

Place = str | os.PathLike[str]
Result = TypeVar("Result")


class Options(TypedDict, total=False):
    """Each is the command line's option of that name."""

    judges: str | Sequence[str]
    advisers: str | Sequence[str]
    panel: str | None
    repeats: int | None
    form: str | None
    lang: str | None
    axis: Axis
    exemplars: Place | None
    impostors: Place | None
    lab: Place | None
    concurrency: int | None
    budget: float | None


def _listed(specs: str | Sequence[str]) -> Sequence[str]:
    return [specs] if isinstance(specs, str) else specs


def _path(place: Place | None) -> Path | None:
    return Path(place).resolve() if place else None


def _check(options: Options) -> None:
    if unknown := sorted(options.keys() - Options.__annotations__.keys()):
        raise TypeError(
            f"There is no option {unknown[0]!r}. Use {', '.join(Options.__annotations__)}."
        )
    repeats = options.get("repeats")
    if repeats is not None and not 1 <= repeats <= MOST_REPEATS:
        raise InputError(f"repeats is {repeats}. Give a number from 1 to {MOST_REPEATS}.")
    if options.get("axis", "voice") not in ("voice", "composition"):
        raise InputError("axis is either 'voice' or 'composition'.")


async def _with_voice(
    voice: Place,
    options: Options,
    work: Callable[[Workshop, Asker, PanelChoice, Axis], Awaitable[Result]],
    hold_out: bool = False,
) -> Result:
    _check(options)
    lab = Lab.open(options.get("lab"))
    choice = VoiceChoice(
        voice,
        options.get("form"),
        options.get("lang"),
        _path(options.get("exemplars")),
        _path(options.get("impostors")),
    )
    panel = PanelChoice(
        _listed(options.get("judges", ())),
        _listed(options.get("advisers", ())),
        options.get("panel"),
        options.get("repeats"),
    )
    async with lab.asker(
        concurrency=options.get("concurrency"), budget=options.get("budget")
    ) as asker:
        result = await work(
            Workshop.open(lab, choice, hold_out=hold_out),
            asker,
            panel,
            options.get("axis", "voice"),
        )
    if asker.waiting:
        raise WaitingError(
            f"{asker.waiting} questions are waiting. Run `samehand packets export DIR`."
        )
    return result


def _document(text: Place) -> Document:
    if isinstance(text, str):
        if "\n" not in text and len(text) < 200 and os.path.isfile(text):  # noqa: PTH113
            raise InputError(
                f"{text!r} is a file's name, and a string is taken as the text itself. Pass "
                f"Path({text!r})."
            )
        return read_string(text)
    documents = read_file(Path(text))
    if len(documents) != 1:
        raise InputError(f"{text} holds {len(documents)} texts. Score them one at a time.")
    return documents[0]


def _wait(coroutine: Coroutine[Any, Any, Result]) -> Result:
    """Also inside a notebook, whose own loop is already running."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, coroutine).result()
    return asyncio.run(coroutine)


async def ascore(
    text: Place, voice: Place, *, transposed: bool = False, **options: Unpack[Options]
) -> Score:
    """Score a text (a string) or a file (a Path) against a voice."""

    async def work(workshop: Workshop, asker: Asker, panel: PanelChoice, axis: Axis) -> Score:
        scored = await scorer_for(workshop, asker, panel, axis, transposed).score(_document(text))
        if scored.error:
            raise InputError(scored.error)
        return replace(scored, warnings=(*scored.warnings, *workshop.notes))

    return await _with_voice(voice, options, work)


async def score_output(output: str, voice: Place, transposed: bool, options: Options) -> Score:
    """For harnesses: a model's unusable output is a Score with an error, and no exception."""

    async def work(workshop: Workshop, asker: Asker, panel: PanelChoice, axis: Axis) -> Score:
        try:
            document = read_string(output, "the output")
        except InputError as error:
            return Score("the output", error=str(error))
        return await scorer_for(workshop, asker, panel, axis, transposed).score(document)

    return await _with_voice(voice, options, work)


def score(
    text: Place, voice: Place, *, transposed: bool = False, **options: Unpack[Options]
) -> Score:
    """Score a text (a string) or a file (a Path) against a voice."""
    return _wait(ascore(text, voice, transposed=transposed, **options))


async def agate(
    text: Place, voice: Place, *, provisional: bool = False, **options: Unpack[Options]
) -> GateResult:
    """Pass or fail a text or a file against the voice's band."""

    async def work(workshop: Workshop, asker: Asker, panel: PanelChoice, axis: Axis) -> GateResult:
        result = await Gate(workshop, asker, panel, axis, provisional=provisional).check(
            _document(text)
        )
        if result.scored and result.scored.error:
            raise InputError(result.scored.error)
        return result

    return await _with_voice(voice, options, work)


def gate(
    text: Place, voice: Place, *, provisional: bool = False, **options: Unpack[Options]
) -> GateResult:
    """Pass or fail a text or a file against the voice's band."""
    return _wait(agate(text, voice, provisional=provisional, **options))


async def aaudit(
    voice: Place,
    *,
    stimuli: Place | None = None,
    writer: str | None = None,
    passages: int = AUDIT_PASSAGES,
    **options: Unpack[Options],
) -> Finding:
    """Audit judges on a voice, and save the finding in the lab."""
    # Imported here, as the statistics take longer to load than a score takes to make.
    from samehand.voice import auditing
    from samehand.voice.experiment.materials import Materials

    materials = Materials(_path(stimuli), writer, passages)
    return await _with_voice(
        voice,
        options,
        lambda workshop, asker, panel, axis: auditing.audit(
            workshop, asker, panel, materials, axis
        ),
        hold_out=True,
    )


def audit(
    voice: Place,
    *,
    stimuli: Place | None = None,
    writer: str | None = None,
    passages: int = AUDIT_PASSAGES,
    **options: Unpack[Options],
) -> Finding:
    """Audit judges on a voice, and save the finding in the lab."""
    return _wait(aaudit(voice, stimuli=stimuli, writer=writer, passages=passages, **options))


def transpose(
    text: str, voice: Place | None = None, *, lang: str | None = None, lab: Place | None = None
) -> Transposition:
    """Swap the proper names in a text, and leave everything else."""
    workshop = Workshop.open(Lab.open(lab), VoiceChoice(voice, lang=lang)) if voice else None
    return transpose_text(text, workshop, lang)[0]
