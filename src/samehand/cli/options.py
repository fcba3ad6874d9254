"""Options and habits that the commands share."""

import asyncio
import functools
import json
import math
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import click

from samehand.errors import WaitingError
from samehand.lab import Lab
from samehand.report.plain import printable
from samehand.report.spend import spend_json, spend_lines
from samehand.routes.asker import Asker

Command = Callable[..., Any]
Result = TypeVar("Result")

json_option = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")


class FiniteRange(click.FloatRange):
    """NaN compares false with every bound, so a plain range lets it through."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        number = super().convert(value, param, ctx)
        if not math.isfinite(number):
            self.fail(f"{value} is not a finite number.", param, ctx)
        return number


@dataclass(frozen=True)
class Spending:
    concurrency: int | None = None
    budget: float | None = None
    dry_run: bool = False


def lab_option(command: Command) -> Command:
    @click.option(
        "--lab",
        type=click.Path(file_okay=False, path_type=Path),
        help="The lab's folder.  [default: $SAMEHAND_LAB, or the current folder]",
    )
    @functools.wraps(command)
    def with_lab(*args: Any, lab: Path | None, **options: Any) -> Any:
        return command(*args, lab=Lab.open(lab), **options)

    return with_lab


def spending_options(command: Command) -> Command:
    @lab_option
    @click.option("--concurrency", type=click.IntRange(1, 1024), help="Most calls in flight.")
    @click.option("--budget", type=FiniteRange(min=0), metavar="USD", help="Never spend more.")
    @click.option("--dry-run", is_flag=True, help="Give calls, tokens and price; spend nothing.")
    @functools.wraps(command)
    def with_spending(
        *args: Any, concurrency: int | None, budget: float | None, dry_run: bool, **options: Any
    ) -> Any:
        return command(*args, spending=Spending(concurrency, budget, dry_run), **options)

    return with_spending


def say(text: str = "") -> None:
    click.echo(printable(text))


def warn(message: str) -> None:
    click.echo(printable(message), err=True)


def print_json(value: Mapping[str, Any]) -> None:
    click.echo(json.dumps(value, ensure_ascii=False, allow_nan=False))


def run_asking(lab: Lab, spending: Spending, work: Callable[[Asker], Awaitable[Result]]) -> Result:
    """Run work that may ask models, and account for it even if it fails."""
    asker = lab.asker(
        concurrency=spending.concurrency,
        budget=spending.budget,
        dry_run=spending.dry_run,
        progress=True,
    )

    async def run() -> Result:
        async with asker:
            return await work(asker)

    try:
        result = asyncio.run(run())
    except WaitingError:
        if not (asker.waiting or spending.dry_run):
            raise
    finally:
        if not spending.dry_run:
            for line in spend_lines(asker.spend(), dry_run=False):
                warn(line)
    if spending.dry_run:
        _print_estimate(asker)
    if asker.waiting:
        raise WaitingError(
            f"{asker.waiting} questions are waiting for answers. Run `samehand packets export "
            "DIR`, have them answered, run `samehand packets import DIR`, then this command again."
        )
    return result


def _print_estimate(asker: Asker) -> None:
    context = click.get_current_context()
    if context.params.get("as_json"):
        print_json({"schema": 1, "dry_run": True, **spend_json(asker.spend())})
    else:
        say("\n".join(spend_lines(asker.spend(), dry_run=True)) or "No calls: this costs nothing.")
    context.exit(0)
