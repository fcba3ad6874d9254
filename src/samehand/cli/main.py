"""The samehand command. A subcommand's module is imported only when it runs."""

import atexit
import gc
import importlib
import io
import os
import sys
import traceback
from typing import Any

import click

from samehand.errors import InputError, NoVerdictError, SamehandError, WaitingError

SECTIONS = {
    "Start": {
        "demo": "See samehand work, with no key.",
        "init": "Write a samehand.toml for a folder of texts.",
        "doctor": "Check the routes, the sandbox and the agent programs.",
    },
    "Score": {
        "score": "How much does a draft read like the same hand, and where not?",
        "transpose": "Swap the proper names, and leave every other byte.",
        "names": "Write the name map for review, with a model as second finder.",
        "gate": "Pass or fail drafts against a voice's band.",
    },
    "Test the judge": {
        "audit": "Does a judge read the voice, or recognise the names?",
        "calibrate": "Set a voice's band from held-out real passages.",
        "probe": "Test composition, framing, length, accent or a relay.",
        "bakeoff": "Rank writers and prompts, with the real author as a control.",
        "split": "Show or redo the division of an author's texts.",
        "finding": "Enter a finding that you already hold.",
        "rescreen": "Rerun what has gone stale, and show what changed.",
        "status": "Every voice's instrument, grade and band, and the owed work.",
    },
    "Skills": {"bench": "Benchmark an agent skill."},
    "Evidence": {
        "report": "Write the findings as one HTML page.",
        "packets": "Export questions for a person or any model, and import the answers.",
        "ledger": "Export the record of every call.",
    },
}
_SUMMARIES = {name: text for section in SECTIONS.values() for name, text in section.items()}
_EXIT_CODES = {InputError: 2, NoVerdictError: 3, WaitingError: 4}
_INTERRUPTED = 130
_COLLECT_AFTER = 10_000  # new objects; Python's own figure is 700 or 2,000


class _Samehand(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_SUMMARIES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _SUMMARIES:
            return None
        command: click.Command = importlib.import_module(f"samehand.cli.{cmd_name}").command
        command.name, command.short_help = cmd_name, _SUMMARIES[cmd_name]
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(f"{name:<9}", text) for name, text in commands.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SamehandError as error:
            click.echo(f"samehand: {error}", err=True)
            codes = (code for kind, code in _EXIT_CODES.items() if isinstance(error, kind))
            ctx.exit(next(codes, 3))
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            click.echo(f"samehand: {place}{error.strerror or error}", err=True)
            ctx.exit(2)
        except KeyboardInterrupt:
            # Click would exit with 1, which scripts read as a failed gate.
            click.echo("\nsamehand: stopped. The same command goes on from here.", err=True)
            ctx.exit(_INTERRUPTED)


@click.group(cls=_Samehand, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="samehand", message="samehand %(version)s")
def samehand() -> None:
    """Judge voice and agent skills, and test the judge before its verdict counts.

    \b
    Exit codes: 0 done or passed; 1 a gate or verification failed;
    2 bad usage or input; 3 no verdict; 4 waiting for packets.
    """


def main() -> None:
    # The arrays are small, so BLAS threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports make many lasting objects, and calls few cycles: the collector would find little.
    gc.set_threshold(_COLLECT_AFTER)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        # A legacy code page cannot hold the prose that is printed.
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        samehand(prog_name="samehand")
    except Exception:
        # Python would exit with 1, which scripts read as a verdict.
        traceback.print_exc()
        sys.exit(_EXIT_CODES[NoVerdictError])
