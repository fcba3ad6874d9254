"""Relay equivalence: does a judge score the same over a new transport?"""

from samehand.voice.experiment.design import Arm, Conclusion, Evidence, Probe, paired

_SIDES = ("real", "fake")
_CUT_SHORT = ("cut-off", "empty", "prompt-truncated", "unreadable")
_TOO_MANY = 0.2  # the share of replies that the relay alone may cut short


def _conclusion(result: str, summary: str, *, final: bool = False) -> Conclusion:
    defect = None if result == "inconclusive" else result != "equivalent"
    return Conclusion(defect, summary, {"result": result}, final=final)


def _share_cut_short(evidence: Evidence, route: str) -> tuple[int, float]:
    causes = [cause for side in _SIDES for cause in evidence.failures.get(f"{side}:{route}", ())]
    cut = sum(cause in _CUT_SHORT for cause in causes)
    total = len(causes) + sum(evidence.scored.get(f"{side}:{route}", 0) for side in _SIDES)
    return cut, cut / total if total else 0.0


def _rule(evidence: Evidence) -> Conclusion:
    causes = [cause for side in _SIDES for cause in evidence.failures.get(f"{side}:relay", ())]
    answered = sum(evidence.scored.get(f"{side}:relay", 0) for side in _SIDES)
    if "not-carried" in causes and not answered:
        return _conclusion("not carried", "The relay does not carry this model.", final=True)
    (cut, share), (_, usual) = (
        _share_cut_short(evidence, route) for route in ("relay", "reference")
    )
    if cut >= 2 and share - usual > _TOO_MANY:
        return _conclusion(
            "truncating",
            f"The relay cuts prompts or replies short ({share:.0%} of them).",
            final=True,
        )
    results = [evidence.results[side].result for side in _SIDES if side in evidence.results]
    if "different" in results:
        return _conclusion("different", "It scores differently on the relay.", final=True)
    if results == ["equivalent"] * len(_SIDES):
        return _conclusion(
            "equivalent",
            "It scores within ±1 on the relay, for reals and for fakes. That is enough for "
            "routine scoring, and not for an audit.",
        )
    if causes and not answered:
        return _conclusion("inconclusive", f"The relay gave no verdict ({causes[0]}).", final=True)
    return _conclusion("inconclusive", "Equivalence within ±1 is neither shown nor ruled out.")


def relay_probe(via: str, fakes: str = "flat") -> Probe:
    kinds = {"real": "real", "fake": fakes}
    return Probe(
        "relay",
        tuple(
            Arm(f"{side}:{name}", kinds[side], route=route)
            for side in _SIDES
            for name, route in (("reference", None), ("relay", via))
        ),
        [
            paired(side, f"{side}:relay", f"{side}:reference", test="equivalence", family="shift")
            for side in _SIDES
        ],
        _rule,
        smoke_test=True,
    )
