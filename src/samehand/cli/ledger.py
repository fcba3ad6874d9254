"""samehand ledger export"""

import io
import sys
from pathlib import Path

import click

from samehand.cli.options import lab_option, warn
from samehand.errors import InputError
from samehand.evidence.files import replacing
from samehand.evidence.ledger import Ledger
from samehand.lab import Lab
from samehand.routes.ledger_export import write_csv, write_json_lines


@click.group()
def command() -> None:
    """The record of every call to a model, with its request and raw reply."""


@command.command()
@click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "csv"]),
    help="[default: csv if FILE ends in .csv, else jsonl]",
)
@lab_option
def export(file: Path | None, form: str | None, lab: Lab) -> None:
    """Write the ledger to FILE, or to standard output.

    JSON Lines holds each record whole. CSV has a row for each call, without the exemplars and
    the raw reply.
    """
    if not lab.ledger.exists():
        raise InputError(f"The lab {lab.folder} has asked no model yet. Name another with --lab.")
    suffix = file.suffix.lower() if file else ""
    if suffix in (".xlsx", ".xls", ".tsv") or suffix.startswith(".sqlite"):
        raise InputError(f"The ledger cannot be written as {suffix}. Name a .jsonl or .csv file.")
    write = write_csv if (form or suffix[1:]) == "csv" else write_json_lines
    with Ledger(lab.ledger) as ledger:
        if file is None or str(file) == "-":
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(newline="")
            write(ledger, sys.stdout)
            return
        with replacing(file) as out:
            count = write(ledger, out)
    warn(f"Wrote {count:,} record{'s' * (count != 1)} to {file}.")
