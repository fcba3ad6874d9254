"""The one protocol that every judge follows."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Protocol

from samehand.evidence.records import digest
from samehand.routes.question import Channel

Axis = Literal["voice", "composition"]
Instrument = dict[str, str]  # part (model, route, prompt, exemplars...) -> what it is


@dataclass(frozen=True, eq=False)
class Reference:
    """All that a judge is told of a voice."""

    lang: str
    exemplars: tuple[str, ...]
    works: tuple[str, ...]  # for judges that can use more text than a prompt holds
    window: int

    @cached_property
    def exemplars_hash(self) -> str:
        return short_hash(list(self.exemplars))

    @cached_property
    def works_hash(self) -> str:
        return short_hash(sorted(digest(work) for work in self.works))


@dataclass(frozen=True)
class Verdict:
    score: float
    reasoning: str = ""
    record: str | None = None
    version: str | None = None  # of the model that answered
    llr: float | None = None
    cannot_tell: str | None = None


@dataclass(frozen=True)
class Missing:
    """No verdict. It is counted, and never becomes 0 or 5."""

    cause: str
    message: str
    reasoning: str = ""
    record: str | None = None


@dataclass(frozen=True)
class Identity:
    name: str  # as the user calls it
    model: str
    route: str = "local"
    channel: Channel = "clean"
    family: str | None = None
    kind: Literal["local", "model", "simulated"] = "local"


class Judge(Protocol):
    @property
    def identity(self) -> Identity: ...

    def instrument(self, reference: Reference) -> Instrument:
        """Everything that can change this judge's score of a passage."""

    async def judge(
        self, reference: Reference, passages: Sequence[str], *, draw: int = 0, run: str = ""
    ) -> list[Verdict | Missing]: ...


def short_hash(value: object) -> str:
    return digest(value)[:16]


def local_instrument(model: str, reference: Reference, **parts: str) -> Instrument:
    return {
        "model": model,
        "exemplars": reference.works_hash,
        "window": f"{reference.window} {reference.lang}",
        **parts,
    }
