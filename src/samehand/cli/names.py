"""samehand names"""

from collections import Counter
from pathlib import Path

import click

from samehand.cli.options import (
    Spending,
    json_option,
    print_json,
    run_asking,
    say,
    spending_options,
)
from samehand.cli.voice_options import PATH, draft_files, note, open_workshop
from samehand.errors import NoVerdictError
from samehand.lab import Lab
from samehand.voice.author import VoiceChoice
from samehand.voice.naming import Namer


@click.command()
@click.argument("files", nargs=-1, type=click.Path(allow_dash=True, path_type=Path))
@click.option("--voice", metavar="DIR", help="Read this voice's texts, and update its name map.")
@click.option("--form", help="One of the voice's forms.")
@click.option("--lang", help="Overrule the detected language.")
@click.option(
    "--finder",
    metavar="SPEC",
    help="A model that reads the texts and corrects the map: a name in the lab, or ROUTE:MODEL.",
)
@click.option(
    "--map",
    "path",
    type=PATH,
    metavar="MAP",
    help="Update this .yaml, .toml or .json file instead.",
)
@json_option
@spending_options
def command(
    files: tuple[Path, ...],
    voice: str | None,
    form: str | None,
    lang: str | None,
    finder: str | None,
    path: Path | None,
    as_json: bool,
    spending: Spending,
    lab: Lab,
) -> None:
    """Add the names of a voice and of FILES to a name map."""
    workshop = open_workshop(lab, VoiceChoice(voice, form, lang)) if voice else None
    namer = Namer(draft_files(files) if files else [], workshop, lang, path)
    naming = run_asking(lab, spending, lambda asker: namer.name(asker, finder))
    problems, read = naming.listing.problems, len(naming.listing.read)
    if problems and not read:
        raise NoVerdictError(f"{finder} gave no list, so the map is as it was. {problems[0]}")
    if copy := namer.save(naming.name_map):
        note([f"the earlier map, with any comments, is kept as {lab.relative(copy.resolve())}"])
    place, count = lab.relative(namer.path.resolve()), len(naming.name_map.kinds)
    if as_json:
        changes = {"added": naming.added, "removed": naming.removed, "problems": problems}
        print_json({"schema": 1, "map": place, "names": count, **changes})
    else:
        say(f"{count:,} names in {place}")
        for done, names in (("added", naming.added), ("removed", naming.removed)) if finder else ():
            say(f"{finder} {done} {len(names):,}{': ' * bool(names)}{', '.join(names)}")
    if problems:
        raise NoVerdictError(
            f"{finder} answered for {read} of {read + len(problems)} stretches of text, so the "
            f"map is corrected only in part. {Counter(problems).most_common(1)[0][0]}"
        )
