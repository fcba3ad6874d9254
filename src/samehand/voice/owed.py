"""The sharper tests that a grade still owes, each with the command that pays it."""

from collections.abc import Iterable

from samehand.voice.findings import Owed, Ruling
from samehand.voice.probes.audit import BLOCKED
from samehand.voice.split import FEWEST_PASSAGES

_WRITER, _FOLDER = "--writer ROUTE:MODEL", "--stimuli DIR"


def owed_by_audit(ruling: Ruling, audit: str, *, from_table: bool = False) -> list[Owed]:
    """`audit` is the command that ran this audit, to which each item adds what was lacking."""

    def item(what: str, flags: str = "") -> Owed:
        return Owed(what=what, command=audit if from_table else f"{audit} {flags}".strip())

    if ruling.details["grade"] == BLOCKED:
        return [item("a second look on a clean channel")] if ruling.provisional else []
    ran = {result.name for result in ruling.contrasts}
    kinds = {arm.removesuffix("-transposed") for arm in ruling.planned}
    owed = []
    if "real-transposed" not in ruling.planned:
        owed.append(item("transposed real passages (arm real-transposed)"))
    if "capability" not in ran:
        known = ruling.recognised or "fakes" in kinds
        owed.append(
            item(
                f"the capability test against {'transposed fakes' if known else 'flat prose'}",
                _WRITER,
            )
        )
    if ruling.recognised is not False:
        if "recognition" not in ran:
            owed.append(item("the recognition test: fakes that keep the names", _WRITER))
        if "names-only" not in kinds:
            owed.append(item("the names-only arm", _WRITER))
        if (
            "obscure" not in kinds
            and sum(not knew for knew in ruling.known.values()) < FEWEST_PASSAGES
        ):
            owed.append(
                item(
                    "the obscure arm: a work that the judge does not know, in DIR/obscure", _FOLDER
                )
            )
    if "mimics" not in ran:
        owed.append(item("the mimic capstone: few-shot mimics", _WRITER))
    if "others" not in ran:
        owed.append(
            item(
                "the other-author arm: others of the same register, transposed, in DIR/others",
                _FOLDER,
            )
        )
    for result in ruling.contrasts:
        if result.name not in ("recognition", "capability", "mimics", "others"):
            continue
        if result.void:
            owed.append(item(f"the missing verdicts of the {result.name} contrast"))
        elif result.needed:
            what = f"about {result.needed} passages an arm, to settle the {result.name} contrast"
            owed.append(item(what, f"--passages {result.needed}"))
    if ruling.provisional:
        owed.append(item(f"an audit on a clean channel: {ruling.provisional[0]}"))
    return owed


def merged(items: Iterable[Owed]) -> list[Owed]:
    return list({(item.what, item.command): item for item in items}.values())
