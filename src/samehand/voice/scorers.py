"""The scorer that a request for a score means."""

from dataclasses import replace

from samehand.judges.protocol import Axis
from samehand.routes.asker import Asker
from samehand.voice.bands import bands_for
from samehand.voice.panels import PanelChoice, working_panel
from samehand.voice.request import panel_asked
from samehand.voice.scoring import Scorer
from samehand.voice.workshop import Workshop


def banded_choice(workshop: Workshop, choice: PanelChoice, axis: Axis) -> PanelChoice:
    """With no judge named, a gate uses the panel that set the voice's latest band."""
    bands = [] if choice.given or workshop.voice.panel else bands_for(workshop, axis)
    if not bands:
        return choice
    asked = panel_asked(bands[-1].options)
    return replace(asked, advisers=choice.advisers, repeats=choice.repeats or asked.repeats)


def scorer_for(
    workshop: Workshop, asker: Asker, choice: PanelChoice, axis: Axis, transposed: bool
) -> Scorer:
    """Transposed, it picks its judges as a gate does, and so gives the gate's number."""
    chosen = banded_choice(workshop, choice, axis) if transposed else choice
    return Scorer(
        workshop, working_panel(workshop, asker, chosen, axis), transposed=transposed, axis=axis
    )
