"""Set up a private environment, then run samehand or its checks. Needs only Python 3.11+.

python3 scripts/dev.py demo [bench]   run the demo
python3 scripts/dev.py test [ARGS]    run the tests; ARGS go to pytest
python3 scripts/dev.py lint           run ruff, mypy and the import rules
"""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
TASKS = {
    "demo": ("demo", [["samehand", "demo"]]),
    "test": ("test", [["pytest", "-n", "auto"]]),
    "lint": (
        "test,lint",
        [["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"]],
    ),
}


def run(program: str, *arguments: str) -> None:
    path = f"{PROGRAMS}{os.pathsep}{os.environ.get('PATH', '')}"
    command = [str(PROGRAMS / program), *arguments]
    code = subprocess.run(command, cwd=ROOT, env={**os.environ, "PATH": path}).returncode
    if code:
        sys.exit(code)


def install(extras: str) -> None:
    """Once for each set of extras, and again whenever the dependencies change."""
    wanted = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + extras.encode()).hexdigest()
    done = ENVIRONMENT / f"installed-{wanted[:16]}"
    if done.exists():
        return
    if not any(PROGRAMS.glob("pip*")):
        venv.create(ENVIRONMENT, with_pip=True)
    print(f"Installing samehand[{extras}] into {ENVIRONMENT.name} ...", file=sys.stderr, flush=True)
    run(
        "python",
        "-m",
        "pip",
        "install",
        "--quiet",
        "--disable-pip-version-check",
        "-e",
        f".[{extras}]",
    )
    done.touch()


def main(arguments: list[str]) -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("samehand needs Python 3.11 or later. Run this script with a newer Python.")
    if not arguments or arguments[0] not in TASKS:
        sys.exit(__doc__)
    extras, commands = TASKS[arguments[0]]
    install(extras)
    for command in commands:
        run(*command, *arguments[1:])


if __name__ == "__main__":
    main(sys.argv[1:])
