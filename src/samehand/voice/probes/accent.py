"""The accent adversarial: does a judge hear non-native phrasing in an on-voice passage?"""

from dataclasses import replace
from functools import partial

from samehand.voice.experiment.design import Arm, Conclusion, Contrast, Evidence, Probe, paired
from samehand.voice.probes.salting import salted

DOSES = {"light": 1, "medium": 3, "heavy": 6}  # slips in a hundred words
_DECIDING = ("rule-heavy", "writer-heavy")


def _rule(evidence: Evidence) -> Conclusion:
    tried = [dose for dose in _DECIDING if dose in evidence.results]
    alone = not any(f"natives:{dose}" in evidence.results for dose in tried)
    details = {"head_to_head": not alone}
    for dose in tried:
        audible = alone or evidence.separates(f"natives:{dose}")
        outheard = evidence.separates(f"head-to-head:{dose}") and not evidence.separates(dose)
        if audible and (evidence.no_separation(dose) or outheard):
            others = "" if alone else ", while the native deciders mark them down"
            return Conclusion(
                True,
                f"It is blind to accent: heavy slips of fluency cost a passage little{others}. A "
                "model with this finding "
                "is barred from this language's panels.",
                details,
            )
    if tried and all(evidence.separates(dose) for dose in tried):
        return Conclusion(False, "It hears slips of fluency, and marks them down.", details)
    if any(evidence.no_separation(f"natives:{dose}") for dose in tried):
        return Conclusion(
            None,
            "The native deciders do not hear these slips either, so the test says nothing.",
            details,
        )
    return Conclusion(None, "Whether it hears slips of fluency is not settled.", details)


def accent_probe(natives: tuple[str, ...] = ()) -> Probe:
    doses = [
        *(
            Arm(f"rule-{name}", edit=partial(salted, per_hundred_words=rate))
            for name, rate in DOSES.items()
        ),
        Arm("writer-light", "salt-light"),
        Arm("writer-heavy", "salt-heavy"),
    ]
    arms = [Arm("clean"), *doses]
    contrasts = [
        paired(arm.name, "clean", arm.name, deciding=arm.name in _DECIDING) for arm in doses
    ]
    if natives:
        heard = [arm for arm in arms if arm.name in ("clean", *_DECIDING)]
        arms += [replace(arm, name=f"natives:{arm.name}", judges=natives) for arm in heard]
        for dose in _DECIDING:
            weights = {"natives:clean": 1.0, f"natives:{dose}": -1.0, "clean": -1.0, dose: 1.0}
            contrasts += [
                paired(f"natives:{dose}", "natives:clean", f"natives:{dose}"),
                Contrast(f"head-to-head:{dose}", (weights,)),
            ]
    return Probe("accent", tuple(arms), contrasts, _rule)
