"""samehand init"""

import shlex
from pathlib import Path

import click

from samehand.cli.options import lab_option, say
from samehand.cli.voice_options import PATH, open_workshop
from samehand.errors import InputError
from samehand.lab import CONFIG_NAME, Lab
from samehand.lab.starter import starter
from samehand.text.language import language_name
from samehand.text.segments import length
from samehand.voice.author import VoiceChoice
from samehand.voice.store import slug


@click.command()
@click.argument("texts", type=PATH, required=False)
@click.option("--voice", type=PATH, metavar="DIR", help="The same as TEXTS.")
@click.option("--name", help="The voice's name.  [default: the folder's]")
@lab_option
def command(texts: Path | None, voice: Path | None, name: str | None, lab: Lab) -> None:
    """Write a commented samehand.toml for the author's TEXTS and the keys in the environment."""
    folder, path = texts or voice, lab.folder / CONFIG_NAME
    if folder is None:
        raise InputError("Name the folder of the author's texts: samehand init FOLDER.")
    if path.exists():
        raise InputError(
            f"{path} exists. Add the voice to it by hand, or start a lab elsewhere with --lab DIR."
        )
    read = open_workshop(lab, VoiceChoice(folder)).voice
    name = name or slug(read.name)
    first = starter(name, lab.relative(folder), read.lang)
    lab.folder.mkdir(parents=True, exist_ok=True)
    path.write_text(first.text, encoding="utf-8")

    words = sum(length(work.prose, read.lang) for work in read.works)
    flags = shlex.join(
        [
            "--voice",
            name,
            *([] if lab.folder == Path.cwd().resolve() else ["--lab", str(lab.folder)]),
        ]
    )
    say(
        f"Wrote {CONFIG_NAME}. The voice {name} has {len(read.works)} works in "
        f"{language_name(read.lang)}, {read.amount(words)} in all."
    )
    say(f"Found keys for: {', '.join(first.judges) or 'no model; the offline judge needs none'}.")
    say(f"\nNext:\n  samehand score DRAFT {flags}")
    if first.judges:
        say(f"  samehand audit {flags} --panel main --writer {first.judges[0]} --dry-run")
