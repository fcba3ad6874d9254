"""The audit: four-arm recognition, capability, the mimic capstone and the other-author arm."""

from collections.abc import Collection
from functools import partial

from samehand.judges.protocol import Axis
from samehand.voice.experiment.design import (
    Arm,
    Conclusion,
    Contrast,
    Evidence,
    Probe,
    Result,
    between,
    paired,
)

FORENSIC, FIT, BLOCKED, INCONCLUSIVE = "forensic", "fit-for-purpose", "blocked", "inconclusive"
USABLE = (FORENSIC, FIT)
SHARP = 0.005
KINDS = ("real", "obscure", "fakes", "flat", "names-only", "mimics", "others")
SHARPER = {"mimics": "few-shot mimics", "others": "other authors"}

# A gate transposes whatever it is given, so every arm that bears on its claim is transposed.
ARMS = (
    Arm("real", "real", transposed=False),
    Arm("fakes", "fakes", transposed=False),
    Arm("names-only", "names-only", transposed=False),
    *(Arm(f"{kind}-transposed", kind) for kind in KINDS if kind != "names-only"),
)


def _contrasts(axis: Axis, arms: Collection[str], recognised: bool | None) -> list[Contrast]:
    def either(kind: str) -> str:
        return f"{kind}-transposed" if f"{kind}-transposed" in arms else kind

    reals = [arm for arm in ("real-transposed", either("obscure")) if arm in arms]
    if not reals:
        return []
    nothing_recognised = not recognised and "fakes" not in arms and "fakes-transposed" not in arms
    # A reconstruction keeps its source's plan, so it is no fake on the axis of composition.
    against = either("flat") if nothing_recognised or axis == "composition" else "fakes-transposed"
    shown = [
        paired("names-in-real", "real", "real-transposed", deciding=False),
        paired("names-in-fakes", "fakes", "fakes-transposed", deciding=False),
        between("names-alone", "names-only", "real-transposed", deciding=False),
    ]
    if against != either("flat"):
        shown.append(between("flat", reals, either("flat"), deciding=False))
    if len(reals) > 1:
        shown.append(between("transposed-alone", "real-transposed", against, deciding=False))
    return [
        between("recognition", "fakes", "real-transposed"),
        between("capability", reals, against),
        between("mimics", reals, either("mimics"), sharp=SHARP),
        between("others", reals, "others-transposed", sharp=SHARP),
        *shown,
    ]


def _gap(result: Result) -> str:
    assert result.difference is not None
    if result.interval is None:
        return f"{result.difference:+.1f}"
    return (
        f"{result.difference:+.1f}, interval {result.interval[0]:+.1f} to {result.interval[1]:+.1f}"
    )


def _recognition_bound(evidence: Evidence) -> bool | None:
    if evidence.separates("recognition"):
        return True
    return False if evidence.no_separation("recognition") else None


def _why_bound(evidence: Evidence) -> str:
    gap = _gap(evidence.results["recognition"])
    beaten = f"Fakes that keep the names beat the author's own prose with the names swapped ({gap})"
    if evidence.no_separation("names-in-fakes"):
        cause = "though the names themselves add little: it may follow the subject or the polish"
    else:
        cause = "so it recognises the material rather than reading the voice"
    return f"{beaten}, {cause}. Its gate may claim nothing."


def _why_inconclusive(capability: Result | None) -> str:
    if capability is None:
        return "It has not been tested on transposed real passages against fakes."
    if capability.void:
        return f"Its deciding contrast is {capability.note}."
    return (
        "The passages do not settle whether it tells the author from fakes: that would take "
        f"about {capability.needed} passages an arm, and there are {min(capability.n)}."
    )


def _short_of_forensic(evidence: Evidence, bound: bool | None) -> str:
    sentences = []
    for name, what in SHARPER.items():
        result = evidence.results.get(name)
        if result is None:
            sentences.append(f"It has not been tested against {what}.")
        elif result.no_separation:
            sentences.append(f"It does not put the author above {what} ({_gap(result)}).")
        elif not result.sharp:
            sentences.append(f"Whether it puts the author above {what} is not settled.")
    if bound is None and evidence.recognised is not False:
        sentences.append("Whether it leans on names that it knows is not settled.")
    return " ".join(sentences)


def _blemishes(evidence: Evidence, capability: Result) -> list[str]:
    """What rules out the word forensic, whatever the sharper arms say."""
    faults = {
        "No transposed real passage was tried.": "real-transposed" not in capability.arms,
        "That gap comes from the obscure passages alone.": evidence.no_separation(
            "transposed-alone"
        ),
        "It does not put the author above flat prose.": evidence.no_separation("flat"),
        "Flat prose with the names beats the author without them.": evidence.separates(
            "names-alone"
        ),
    }
    return [sentence for sentence, applies in faults.items() if applies]


def _of_capability(
    axis: Axis, evidence: Evidence, capability: Result, bound: bool | None
) -> tuple[str, str]:
    fakes = "flat prose" if capability.arms[-1].startswith("flat") else "fakes"
    where = (
        "With the names swapped" if "real-transposed" in capability.arms else "On obscure passages"
    )
    if capability.no_separation:
        found = f"{where}, it does not put the author usefully above {fakes} ({_gap(capability)})"
        return BLOCKED, f"{found}. Its gate may claim nothing."
    found = f"{where}, it puts the author above {fakes} ({_gap(capability)})"
    blemishes = _blemishes(evidence, capability)
    if not blemishes and all(
        name in evidence.results and evidence.results[name].sharp for name in SHARPER
    ):
        claim = "the author's own hand, as against the mimics and authors that were tried"
        return FORENSIC, f"{found}, few-shot mimics and other authors. Its gate may claim {claim}."
    quality = "on-voice prose" if axis == "voice" else "prose that is built the author's way"
    claim = f"competent, {quality}, and not the author's own hand: a good mimic may pass"
    short = " ".join([*blemishes, _short_of_forensic(evidence, bound)]).strip()
    return FIT, f"{found}. {short} Its gate may claim {claim}."


def _grade(axis: Axis, evidence: Evidence) -> Conclusion:
    bound, capability = _recognition_bound(evidence), evidence.results.get("capability")
    if bound:
        grade, summary = BLOCKED, _why_bound(evidence)
    elif capability is None or capability.result == "inconclusive":
        grade = INCONCLUSIVE
        summary = f"{_why_inconclusive(capability)} Its gate may claim nothing yet."
    else:
        grade, summary = _of_capability(axis, evidence, capability, bound)
    defect = None if grade == INCONCLUSIVE else grade == BLOCKED
    # Blocked on capability, the recognition contrast still goes on: it says why.
    explained = bound is not None or "recognition" not in evidence.results
    details = {"grade": grade, "recognition_bound": bound}
    return Conclusion(defect, summary, details, final=grade == BLOCKED and explained)


def audit_probe(axis: Axis = "voice") -> Probe:
    return Probe(
        "audit",
        ARMS,
        partial(_contrasts, axis),
        partial(_grade, axis),
        recognition=True,
        unknown_only=("obscure-transposed",),
        panels=True,
    )
