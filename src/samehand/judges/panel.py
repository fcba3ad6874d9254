"""A panel: deciders make the verdict, and advisers are only heard."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, stdev

from samehand.judges.protocol import Instrument, Judge, Missing, Reference, Verdict


@dataclass(frozen=True)
class Reading:
    """One judge's draws on one text."""

    draws: tuple[Verdict | Missing, ...]

    @property
    def verdicts(self) -> list[Verdict]:
        return [draw for draw in self.draws if isinstance(draw, Verdict)]

    @property
    def missing(self) -> list[Missing]:
        return [draw for draw in self.draws if isinstance(draw, Missing)]

    @property
    def error(self) -> str | None:
        return next((lost.message for lost in self.missing), None)

    @property
    def score(self) -> float | None:
        return mean_or_none([verdict.score for verdict in self.verdicts])

    @property
    def spread(self) -> float | None:
        scores = [verdict.score for verdict in self.verdicts]
        return stdev(scores) if len(scores) > 1 else None


@dataclass(frozen=True)
class Seat:
    judge: Judge
    decides: bool = True
    repeats: int = 1
    # The same judge on a relay that was shown equivalent. It answers; the instrument stays.
    stand_in: Judge | None = None
    stand_in_versions: tuple[str, ...] = ()  # those that were shown equivalent

    @property
    def name(self) -> str:
        return self.judge.identity.name

    def instrument(self, reference: Reference) -> Instrument:
        return {**self.judge.instrument(reference), "repeats": str(self.repeats)}


@dataclass(frozen=True)
class Panel:
    name: str
    seats: tuple[Seat, ...]
    locked: bool = False  # named in the lab, rather than put together on the command line
    notes: tuple[str, ...] = ()

    @property
    def deciders(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.decides]

    def verdict(self, scores: Mapping[str, float | None]) -> float | None:
        return mean_of_all(scores[seat.name] for seat in self.deciders)


def versions_of(readings: Iterable[Reading]) -> set[str]:
    return {verdict.version for each in readings for verdict in each.verdicts if verdict.version}


def mean_or_none(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None


def mean_of_all(values: Iterable[float | None]) -> float | None:
    """None if any is missing: the rest are never quietly averaged."""
    listed = list(values)
    present = [value for value in listed if value is not None]
    return mean_or_none(present) if len(present) == len(listed) else None
