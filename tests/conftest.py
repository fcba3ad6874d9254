import os

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "samehand",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("samehand")

_SERVICES = (
    "ANTHROPIC_", "CLAUDE_", "CODEX_", "DEEPSEEK_", "GEMINI_", "GOOGLE_API", "LLAMACPP_",
    "OLLAMA_", "OPENAI_", "OPENROUTER_", "VLLM_",
)  # fmt: skip


@pytest.fixture(autouse=True)
def _no_real_service(monkeypatch):
    """No test may spend a contributor's money or write to their lab."""
    for name in list(os.environ):
        if name.startswith(_SERVICES) or name == "SAMEHAND_LAB":
            monkeypatch.delenv(name)
    for program in ("SAMEHAND_CLAUDE_CODE", "SAMEHAND_CODEX"):
        monkeypatch.setenv(program, "/nonexistent/program")
    monkeypatch.setenv("SAMEHAND_SANDBOX", "bubblewrap")
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
