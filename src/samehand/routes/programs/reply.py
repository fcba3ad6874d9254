"""What an agent program gave back."""

from dataclasses import dataclass, field

from samehand.routes.question import Cause, Usage


@dataclass(frozen=True)
class ProgramReply:
    text: str
    raw: str  # the program's own event lines, with no token and no local path
    model_version: str | None = None
    usage: Usage = field(default_factory=Usage)
    cause: Cause | None = None  # None if the text is a whole answer
    message: str = ""
    retryable: bool = False
