"""Framing × rubric: which of the two closes the gap between real and fake?"""

from collections.abc import Mapping

from samehand.judges.prompting import BUILT_IN, Prompt
from samehand.voice.experiment.design import Arm, Conclusion, Contrast, Evidence, Probe, between

# How far each variable narrows the gap, averaged over the levels of the other.
_CLOSES = {
    "framing": {"gentle": 0.5, "rubric": 0.5, "harsh": -0.5, "harsh-rubric": -0.5},
    "rubric": {"gentle": 0.5, "harsh": 0.5, "rubric": -0.5, "harsh-rubric": -0.5},
}
_BLAME = {"framing": "harsh framing", "rubric": "the checklist", "own-prompt": "your prompt"}


def _narrowing(name: str, weights: Mapping[str, float], deciding: bool = True) -> Contrast:
    real, fake = ({f"{side}:{cell}": w for cell, w in weights.items()} for side in ("real", "fake"))
    return Contrast(
        name, (real,), (fake,), family="narrowing" if deciding else None, deciding=deciding
    )


def _rule(evidence: Evidence) -> Conclusion:
    tested = [name for name in _BLAME if name in evidence.results]
    closing = [name for name in tested if evidence.separates(name)]
    details = {"closes_gap": closing}
    if closing:
        blamed = " and by ".join(_BLAME[name] for name in closing)
        return Conclusion(True, f"The gap between real and fake is narrowed by {blamed}.", details)
    if evidence.no_separation("gap:gentle"):
        return Conclusion(
            None,
            "Even asked gently it does not put real above fake, so there is no gap to close.",
            details,
        )
    if tested and all(evidence.no_separation(name) for name in tested):
        return Conclusion(
            False, "No prompt that was tried narrows the gap between real and fake.", details
        )
    return Conclusion(None, "Whether a prompt narrows the gap is not settled.", details)


def framing_probe(fakes: str = "box-ticking", own: Prompt | None = None) -> Probe:
    prompts = [*map(Prompt, BUILT_IN), *([own] if own else [])]
    arms = [
        Arm(f"{side}:{prompt.name}", kind, prompt=prompt)
        for side, kind in (("real", "real"), ("fake", fakes))
        for prompt in prompts
    ]
    contrasts = [
        *(
            between(f"gap:{p.name}", f"real:{p.name}", f"fake:{p.name}", deciding=False)
            for p in prompts
        ),
        *(_narrowing(name, weights) for name, weights in _CLOSES.items()),
        _narrowing(
            "interaction", {"gentle": 1, "harsh": -1, "rubric": -1, "harsh-rubric": 1}, False
        ),
        _narrowing("own-prompt", {"gentle": 1, "own": -1}),
    ]
    return Probe("framing", tuple(arms), contrasts, _rule)
