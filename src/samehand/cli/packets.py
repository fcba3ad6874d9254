"""samehand packets export, import and withdraw"""

from pathlib import Path

import click

from samehand.cli.options import json_option, lab_option, print_json, say, warn
from samehand.errors import InputError
from samehand.lab import Lab
from samehand.routes.packets import export_packets, import_packets, open_sheets, withdraw_packets

_answerer_option = click.option(
    "--for",
    "answerer",
    metavar="NAME",
    callback=lambda _, __, name: name and name.removeprefix("outside:"),
    help="Only the packets of outside:NAME.",
)


def _packets(count: int) -> str:
    return f"{count:,} packet{'s' * (count != 1)}"


def _check_answerer(lab: Lab, answerer: str | None) -> None:
    if answerer:
        names = sorted({sheet.answerer for sheet in open_sheets(lab.ledger)})
        if names and answerer not in names:
            raise InputError(f"No packet waits for {answerer}. Some do for: {', '.join(names)}.")


def _write_pages(lab: Lab, written: dict[str, list[Path]]) -> dict[str, str]:
    from samehand.report.html import write_packet_page

    pages = {name: f"{paths[0].parent}.html" for name, paths in written.items()}
    return {
        name: page
        for name, page in pages.items()
        if write_packet_page(Path(page), open_sheets(lab.ledger, name))
    }


@click.group()
def command() -> None:
    """Have a person, or any model, answer the questions put to outside:NAME.

    Run a command with outside:NAME as its judge, export the packets, have them answered, import
    the answers, and run the same command again.
    """


@command.command()
@click.argument("folder", metavar="DIR", type=click.Path(file_okay=False, path_type=Path))
@_answerer_option
@json_option
@lab_option
def export(folder: Path, answerer: str | None, as_json: bool, lab: Lab) -> None:
    """Write each waiting question as DIR/NAME/ID.txt, blind and shuffled.

    DIR/NAME.html holds the same questions, for a person to answer in a browser.
    """
    _check_answerer(lab, answerer)
    written = export_packets(lab.ledger, folder, answerer)
    pages = _write_pages(lab, written)
    if as_json:
        packets = [
            {
                "id": path.stem,
                "for": name,
                "file": str(path),
                "answer": str(path.with_suffix(".answer.txt")),
            }
            for name, paths in written.items()
            for path in paths
        ]
        print_json({"schema": 1, "packets": packets, "pages": pages})
    elif not written:
        say("No question is waiting.")
    else:
        for name, paths in sorted(written.items()):
            say(f"{_packets(len(paths))} for {name} in {paths[0].parent}")
        say("Each ID.txt is answered in ID.answer.txt beside it.")
        for page in pages.values():
            say(f"Or open {page} in a browser, and save its answers in {folder}.")
        say(f"Then run: samehand packets import {folder}")


@command.command("import")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--replace", is_flag=True, help="Let new answers overrule readable ones on record.")
@json_option
@lab_option
def import_(folder: Path, replace: bool, as_json: bool, lab: Lab) -> None:
    """Record the answers in DIR, or in one file. Exits with 2 if any needs mending."""
    result = import_packets(lab.ledger, folder, replace=replace)
    for source, message in result.problems:
        warn(f"{source}: {message}")
    if as_json:
        problems = [{"file": source, "message": message} for source, message in result.problems]
        print_json({"schema": 1, **vars(result), "problems": problems})
    else:
        say(f"Answers taken: {len(result.taken):,}. Already on record: {len(result.already):,}.")
        if result.replaced:
            say(f"These replace an earlier answer: {', '.join(result.replaced)}.")
        if result.waiting:
            say(f"{_packets(result.waiting)} still waiting.")
        elif result.taken or result.already:
            say("Nothing is waiting. Run the command that asked again.")
    if result.problems:
        click.get_current_context().exit(2)
    if not result.taken and not result.already:
        raise InputError(f"{folder} holds no answers. Each goes in ID.answer.txt, beside ID.txt.")


@command.command()
@_answerer_option
@lab_option
def withdraw(answerer: str | None, lab: Lab) -> None:
    """Stop offering the waiting packets, such as those of a draft that has changed.

    A command that still needs one offers it again, and a late answer is still taken.
    """
    _check_answerer(lab, answerer)
    say(f"Withdrew {_packets(withdraw_packets(lab.ledger, answerer))}.")
