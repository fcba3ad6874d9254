"""Composition × prose: with the content held constant, what does each instrument respond to?"""

from samehand.voice.experiment.design import Arm, Conclusion, Contrast, Evidence, Probe

CELLS = (
    "own-built-own-worded",
    "own-built-generic-worded",
    "generic-built-own-worded",
    "generic-built-generic-worded",
)
_EFFECTS = {
    "construction": (0.5, 0.5, -0.5, -0.5),
    "wording": (0.5, -0.5, 0.5, -0.5),
    "interaction": (1, -1, -1, 1),
}


def _effect(instrument: str, name: str, weights: tuple[float, ...], deciding: bool) -> Contrast:
    terms = {f"{instrument}:{cell}": weight for cell, weight in zip(CELLS, weights, strict=True)}
    return Contrast(f"{instrument}:{name}", (terms,), deciding=deciding)


def _rule(evidence: Evidence) -> Conclusion:
    doubt = (
        None
        if evidence.recognised is False
        else "the judge was not shown not to recognise the scenes"
    )
    voice = (
        " Its voice score does not credit construction."
        if evidence.no_separation("voicefit:construction")
        else ""
    )
    if evidence.no_separation("compfit:construction"):
        return Conclusion(
            True, f"Its compfit does not respond to construction.{voice}", provisional=doubt
        )
    if evidence.separates("compfit:wording-over-construction"):
        return Conclusion(
            True,
            f"Its compfit follows the wording more than the construction.{voice}",
            provisional=doubt,
        )
    if evidence.separates("compfit:construction"):
        return Conclusion(False, f"Its compfit reads construction.{voice}", provisional=doubt)
    if not evidence.results:
        return Conclusion(
            None, "The judge knows every scene, so none could be used. Bring an obscure work."
        )
    return Conclusion(
        None, f"Whether its compfit reads construction is not settled.{voice}", provisional=doubt
    )


_ARMS = (
    *(Arm(f"voicefit:{cell}", cell, axis="voice") for cell in CELLS),
    *(Arm(f"compfit:{cell}", cell, axis="composition") for cell in CELLS),
)

COMPOSITION = Probe(
    "composition",
    _ARMS,
    [
        *(
            _effect(instrument, name, weights, deciding=name == "construction")
            for instrument in ("voicefit", "compfit")
            for name, weights in _EFFECTS.items()
        ),
        _effect("compfit", "wording-over-construction", (0, -1, 1, 0), deciding=True),
    ],
    _rule,
    recognition=True,
    unknown_only=tuple(arm.name for arm in _ARMS),
)
