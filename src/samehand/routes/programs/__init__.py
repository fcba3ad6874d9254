"""Claude Code and Codex, run headless."""

from samehand.routes.programs.asking import ask_program, program_problem
from samehand.routes.programs.reply import ProgramReply

__all__ = ["ProgramReply", "ask_program", "program_problem"]
