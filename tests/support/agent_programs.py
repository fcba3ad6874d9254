"""Fixtures that decide which agent programs a test can find: fakes, a private install, or none."""

import base64
import json
import os
import socket
import sys
from pathlib import Path

import pytest
from support.program_api import ProgramApi

PREFIX_VARIABLE = "SAMEHAND_TEST_PROGRAMS"
CLAUDE_TOKEN = "sk-ant-oat01-dummy-login-token"
_VARIABLES = {"claude": "SAMEHAND_CLAUDE_CODE", "codex": "SAMEHAND_CODEX"}


def chatgpt_token(mark="first"):
    who = {"chatgpt_account_id": "account", "chatgpt_user_id": "user", "chatgpt_plan_type": "plus"}
    claims = {"exp": 4 * 10**9, "https://api.openai.com/auth": who}
    parts = [{"alg": "none"}, claims, mark]
    return ".".join(
        base64.urlsafe_b64encode(json.dumps(p).encode()).decode().strip("=") for p in parts
    )


def save_codex_login(home, token):
    tokens = {"id_token": token, "access_token": token, "refresh_token": "dummy-refresh-token"}
    auth = {"tokens": {**tokens, "account_id": "account"}, "last_refresh": "2096-01-01T00:00:00Z"}
    (home / ".codex").mkdir(exist_ok=True)
    (home / ".codex/auth.json").write_text(json.dumps(auth), encoding="utf-8")
    return home / ".codex/auth.json"


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A contributor's own programs, logins and proxies are out of every test's reach."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.upper().endswith("_PROXY") or name.startswith(("XDG_", "SSL_", "NODE_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("SAMEHAND_SANDBOX", "bubblewrap")
    for variable in _VARIABLES.values():
        monkeypatch.setenv(variable, str(home / "absent"))
    return home


@pytest.fixture
def fake_program(tmp_path_factory, monkeypatch):
    """Installs a program that prints these events, after running the Python in `first`."""

    def install(command, events, *, first="", exit_code=0):
        file = tmp_path_factory.mktemp("fake") / command
        lines = "".join(json.dumps(event, ensure_ascii=False) + "\n" for event in events)
        file.write_text(
            f"#!{sys.executable}\nimport json, os, sys, time\n"
            "if sys.argv[1] in ('--version', 'debug'):\n    sys.exit(print('0.0.1'))\n"
            f"sys.stdout.buffer.write({lines.encode()!r})\nsys.stdout.flush()\n"
            f"{first}\nsys.exit({exit_code})\n",
            encoding="utf-8",
        )
        file.chmod(0o755)
        monkeypatch.setenv(_VARIABLES[command], str(file))

    return install


@pytest.fixture
def real_programs(monkeypatch):
    """Points the real programs at a mock that follows a script. See docs/agents.md."""
    prefix = os.environ.get(PREFIX_VARIABLE)
    if not prefix:
        pytest.skip(f"{PREFIX_VARIABLE} does not name an npm prefix that holds the real programs")
    if [name for _, name in socket.if_nameindex() if name.startswith(("e", "w"))]:
        pytest.fail("Run these tests in a network namespace that has only a loopback.")
    for command, variable in _VARIABLES.items():
        monkeypatch.setenv(variable, str(Path(prefix, "node_modules/.bin", command)))
    monkeypatch.setenv("CLAUDE_CODE_OAUTH_TOKEN", CLAUDE_TOKEN)
    monkeypatch.setenv("CLAUDE_CODE_MAX_RETRIES", "0")
    monkeypatch.setenv("CODEX_ACCESS_TOKEN", chatgpt_token())
    with ProgramApi() as api:
        monkeypatch.setenv("ANTHROPIC_BASE_URL", api.root)
        monkeypatch.setenv("OPENAI_BASE_URL", f"{api.root}/v1")
        monkeypatch.setenv("CODEX_REFRESH_TOKEN_URL_OVERRIDE", f"{api.root}/oauth/token")
        monkeypatch.setenv("CODEX_AUTHAPI_BASE_URL", api.root)
        monkeypatch.setenv("HTTPS_PROXY", api.root)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        yield api
