"""Self-contained HTML pages. Each writer loads only when called, so that commands start fast."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from samehand.report.html.bench import write_bench_page
    from samehand.report.html.findings import write_finding_page
    from samehand.report.html.lab import write_lab_page
    from samehand.report.html.packets import write_packet_page
    from samehand.report.html.scores import write_score_page

__all__ = [
    "write_bench_page",
    "write_finding_page",
    "write_lab_page",
    "write_packet_page",
    "write_score_page",
]
_MODULES = dict(zip(__all__, ("bench", "findings", "lab", "packets", "scores"), strict=True))


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
