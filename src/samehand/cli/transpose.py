"""samehand transpose"""

import sys
from collections import Counter
from pathlib import Path

import click

from samehand.cli.options import json_option, lab_option, print_json, warn
from samehand.cli.voice_options import PATH, open_workshop
from samehand.lab import Lab
from samehand.voice.author import VoiceChoice
from samehand.voice.transposing import transpose_file


@click.command()
@click.argument("file", type=click.Path(allow_dash=True, path_type=Path))
@click.option("--voice", metavar="DIR", help="Use this voice's name map, and avoid its names.")
@click.option("--form", help="One of the voice's forms.")
@click.option("--lang", help="Overrule the detected language.")
@click.option("--names", type=PATH, metavar="MAP", help="Use this name map.")
@click.option(
    "--save-names",
    type=PATH,
    metavar="MAP",
    help="Write the name map to a new .yaml, .toml or .json file, to review and edit.",
)
@json_option
@lab_option
def command(
    file: Path,
    voice: str | None,
    form: str | None,
    lang: str | None,
    names: Path | None,
    save_names: Path | None,
    as_json: bool,
    lab: Lab,
) -> None:
    """Print FILE with its proper names swapped. What changed goes to standard error."""
    workshop = open_workshop(lab, VoiceChoice(voice, form, lang)) if voice else None
    done, encoding = transpose_file(file, workshop, lang, names, save_names)
    if as_json:
        swaps, unsure = ([each._asdict() for each in found] for found in (done.swaps, done.unsure))
        print_json({"schema": 1, "text": done.text, "swaps": swaps, "unsure": unsure})
        return
    stdout = sys.stdout.buffer
    try:
        stdout.write(done.text.encode("utf-8" if stdout.isatty() else encoding))
    except UnicodeEncodeError:
        warn(f"note: {encoding} cannot hold a new name, so this is UTF-8")
        stdout.write(done.text.encode())
    stdout.flush()
    warn(f"{len(done.swaps)} names changed")
    for (old, new), times in Counter((swap.old, swap.new) for swap in done.swaps).most_common():
        warn(f"  {old} → {new} ({times})")
    for text, changed, why in dict.fromkeys((u.text, u.changed, u.why) for u in done.unsure):
        warn(f"  unsure, {'changed' if changed else 'left'}: {text} ({why})")
