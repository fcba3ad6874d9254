"""Auditing a slate of judges on a voice."""

from samehand.judges.protocol import Axis
from samehand.routes.asker import Asker
from samehand.voice.experiment.conduct import Experiment
from samehand.voice.experiment.materials import Materials
from samehand.voice.findings import Finding, Ruling
from samehand.voice.owed import merged, owed_by_audit
from samehand.voice.panels import PanelChoice, seat_panel
from samehand.voice.probes.audit import FORENSIC, USABLE, audit_probe
from samehand.voice.request import panel_flags, remembered
from samehand.voice.standing import accent_bars
from samehand.voice.workshop import Workshop

_LARGEST_PANEL = 3


async def audit(
    workshop: Workshop,
    asker: Asker,
    choice: PanelChoice,
    materials: Materials,
    axis: Axis = "voice",
) -> Finding:
    experiment = Experiment(
        workshop,
        asker,
        audit_probe(axis),
        seat_panel(workshop, asker, choice, axis),
        axis,
        materials.early_stop,
        remembered(workshop, choice),
    )
    return experiment.record(with_advice(workshop, choice, await experiment.conduct(materials)))


def with_advice(workshop: Workshop, choice: PanelChoice, finding: Finding) -> Finding:
    command = f"samehand audit {workshop.flags} {panel_flags(choice, finding.axis)}".strip()
    barred = accent_bars(workshop.lab, workshop.voice.lang)
    eligible = [name for name in finding.judges if finding.sittings[name].model not in barred]
    owed = merged(item for each in finding.judges.values() for item in owed_by_audit(each, command))
    return finding.model_copy(
        update={"owed": owed, "suggested_panel": best_panel(finding, eligible)}
    )


def best_panel(finding: Finding, eligible: list[str]) -> list[str]:
    """The judges of the best grade, surest first. A weaker judge would only dilute them."""

    def tier(ruling: Ruling) -> tuple[bool, bool]:
        return ruling.details["grade"] == FORENSIC, not ruling.provisional

    def surest_gap(name: str) -> float:
        found = next(c for c in finding.judges[name].contrasts if c.name == "capability")
        return found.interval[0] if found.interval else found.difference or 0.0

    usable = [name for name in eligible if finding.judges[name].details["grade"] in USABLE]
    best = max((tier(finding.judges[name]) for name in usable), default=None)
    alike = [name for name in usable if tier(finding.judges[name]) == best]
    return sorted(alike, key=surest_gap, reverse=True)[:_LARGEST_PANEL]
