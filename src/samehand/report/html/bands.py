"""What the voice's band says of a score, by the gate's own rules."""

from dataclasses import dataclass

from samehand.errors import SamehandError
from samehand.judges.protocol import Axis
from samehand.report.finding_text import band_meaning
from samehand.routes.asker import Asker
from samehand.voice.findings import Owed
from samehand.voice.gating import Gate
from samehand.voice.panels import PanelChoice
from samehand.voice.results import Score
from samehand.voice.workshop import Workshop


@dataclass(frozen=True)
class Bar:
    """`verdict` is None unless a gate would give one on this very score."""

    says: str
    verdict: str | None = None
    band: float | None = None
    meaning: str = ""
    passing: str = ""
    provisional: bool = False
    owed: tuple[Owed, ...] = ()


class Bands:
    def __init__(self, workshop: Workshop, asker: Asker, choice: PanelChoice, axis: Axis) -> None:
        self._gate, self._problem = None, ""
        try:
            self._gate = Gate(workshop, asker, choice, axis)
        except SamehandError as error:
            self._problem = str(error)

    def bar(self, scored: Score) -> Bar:
        if self._gate is None:
            return Bar(f"The band could not be looked up. {self._problem}")
        fit = self._gate.fitness
        verdict, says = self._ruling(self._gate, scored)
        if fit.band is None:
            return Bar(says, owed=fit.owed)
        passing = "" if fit.refusal or verdict == "pass" else fit.claim
        meaning = band_meaning(fit.band)
        return Bar(says, verdict, fit.band.band, meaning, passing, fit.provisional, fit.owed)

    @staticmethod
    def _ruling(gate: Gate, scored: Score) -> tuple[str | None, str]:
        fit, neither = gate.fitness, "This score neither passes nor fails"
        if fit.refusal or fit.band is None:
            return None, f"{neither}: {fit.refusal}"
        deciders = {name: each.instrument for name, each in scored.judges.items() if each.decides}
        wanted = {seat.name: gate.scorer.instruments[seat.name] for seat in gate.panel.deciders}
        run = f"Run `samehand gate FILE {gate.workshop.flags}`."
        if deciders != wanted:
            return None, f"{neither}: the band is for other judges ({fit.band.panel}). {run}"
        if scored.transposed != gate.scorer.transposed:
            how = "swapped" if gate.scorer.transposed else "left in"
            return None, f"{neither}: the band is for scores with the names {how}. {run}"
        ruled = gate.rule(scored)
        return None if ruled.verdict == "none" else ruled.verdict, ruled.claim
