"""Ask a model one question through the user's own agent program."""

from samehand.routes.programs.reply import ProgramReply
from samehand.routes.question import Cause


async def ask_program(program: str, model: str, text: str, *, timeout: float) -> ProgramReply:
    return ProgramReply("", "", cause=Cause.ROUTE_STOPPED, message=f"{program} is not supported.")


async def program_problem(program: str) -> str | None:
    return f"{program} is not supported."
