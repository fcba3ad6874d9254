"""Length: does a judge drift toward 5 on a long text that it reads whole?"""

from functools import partial

from samehand.voice.experiment.design import Arm, Conclusion, Evidence, Probe, between, paired

LENGTHS = (2, 4)  # in windows


def _rule(window: int, lengths: tuple[int, ...], evidence: Evidence) -> Conclusion:
    tested = [size for size in lengths if f"drift-{size}x" in evidence.results]
    drifts = [size for size in tested if evidence.separates(f"drift-{size}x")]
    safe = 1
    for size in tested:
        if not evidence.no_separation(f"drift-{size}x"):
            break
        safe = size
    details = {
        "drifts_from": drifts[0] * window if drifts else None,
        "recommended_window": safe * window,
        "window": window,
    }
    advice = f"Use windows of at most {safe * window} words, or their equivalent."
    if drifts:
        return Conclusion(
            True,
            f"Read whole, its scores drift toward 5 from {drifts[0] * window} words. {advice}",
            details,
        )
    if tested and safe == tested[-1]:
        return Conclusion(
            False,
            f"It does not drift up to {safe * window} words, the longest tried. {advice}",
            details,
        )
    if not tested:
        return Conclusion(
            None, f"The voice has no texts of {lengths[0] * window} words to try.", details
        )
    return Conclusion(None, f"Whether it drifts is not settled. {advice}", details)


def length_probe(window: int, lengths: tuple[int, ...] = LENGTHS) -> Probe:
    arms = [Arm("whole-1x")]
    for size in lengths:
        arms += [
            Arm(f"whole-{size}x", windows=size),
            Arm(f"windowed-{size}x", windows=size, whole=False),
        ]
    contrasts = [
        paired(f"drift-{size}x", f"windowed-{size}x", f"whole-{size}x", away_from=5, family="drift")
        for size in lengths
    ]
    # The first point of the curve, beside the shortest text that is read whole.
    contrasts.append(between("one-window", "whole-1x", f"whole-{lengths[0]}x", deciding=False))
    return Probe("length", tuple(arms), contrasts, partial(_rule, window, lengths))
