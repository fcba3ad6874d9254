"""The audit, drawn from a table of verdicts that were made elsewhere."""

import difflib
import re
import shlex
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from samehand.errors import InputError
from samehand.judges.panel import Reading
from samehand.judges.protocol import Axis, Missing, Verdict
from samehand.lab import Lab
from samehand.routes.question import Channel
from samehand.text.language import normalise_language
from samehand.text.tables import parse_number, read_table
from samehand.voice.auditing import best_panel
from samehand.voice.experiment.rulings import marks_of, ruling_of
from samehand.voice.experiment.runner import Heard, Runner, Subject
from samehand.voice.findings import Finding, Shown, Sitting
from samehand.voice.owed import merged, owed_by_audit
from samehand.voice.passages import Passage
from samehand.voice.probes.audit import KINDS, audit_probe

ARM_NAMES = [name for kind in KINDS for name in (kind, f"{kind}-transposed")]
CLEAN_ROUTES = (
    "official",
    "offline",
    "openai",
    "anthropic",
    "gemini",
    "deepseek",
    "openrouter-pinned",
)
_NAMED_OTHERS = "the arm others is not used, as names would give it away; give others-transposed"
_BLANKS = ("", "na", "n/a", "#n/a", "nan", "null", "none", "-", "–", "—", "missing")


@dataclass(frozen=True)
class Entry:
    where: str
    judge: str
    arm: str
    passage: str
    score: float | None
    work: str = ""
    route: str = ""
    writer_route: str = ""
    lang: str = ""


def is_inspect_log(path: Path) -> bool:
    if path.suffix.lower() != ".json" or not path.is_file():
        return path.suffix.lower() == ".eval"
    with path.open("rb") as file:
        return b'"eval"' in file.read(4096)


def read_entries(path: Path) -> list[Entry]:
    optional = ("work", "route", "writer_route", "lang")
    entries = []
    for row in read_table(path, ("judge", "arm", "passage", "score"), optional):
        where = f"{path}, line {row.line}"
        cells = {name: " ".join(cell.split()) for name, cell in row.cells.items()}
        given = re.sub(r"\s*/\s*10$", "", cells["score"])
        score = None if given.lower() in _BLANKS else parse_number(given, where)
        extra = {name: cells.get(name, "") for name in optional}
        entries.append(Entry(where, cells["judge"], cells["arm"], cells["passage"], score, **extra))
    return entries


def _arm(entry: Entry) -> str:
    name = re.sub(r"[\s_–—-]+", "-", entry.arm.lower())
    if name not in ARM_NAMES:
        near = difflib.get_close_matches(name, ARM_NAMES, n=1)
        raise InputError(
            f"{entry.where}: there is no arm "
            f"{entry.arm!r}{f' (did you mean {near[0]}?)' if near else ''}. "
            f"The arms are {', '.join(KINDS)}, with -transposed added where they were."
        )
    return name


def _language(entry: Entry) -> str:
    try:
        return normalise_language(entry.lang)
    except InputError as error:
        raise InputError(f"{entry.where}: {error}") from error


def _check(entries: Sequence[Entry]) -> None:
    for entry in entries:
        if not entry.judge or not entry.passage:
            raise InputError(f"{entry.where}: the judge or the passage is blank. Fill it in.")
        if entry.score is not None and not 0 <= entry.score <= 10:
            raise InputError(
                f"{entry.where}: the score {entry.score:g} is not between 0 and 10. "
                "Mend it, or leave it blank to count it as missing."
            )


def _channel(lab: Lab, routes: Iterable[str]) -> Channel:
    def clean(route: str) -> bool:
        declared = lab.config.routes.get(route)
        return bool(declared.official) if declared else route.lower() in CLEAN_ROUTES

    return "clean" if all(map(clean, routes)) else "unknown"


class _Table:
    """Rows grouped by judge, arm and passage. Rows that share all three are repeats."""

    def __init__(self, entries: Sequence[Entry]) -> None:
        codes = {entry.lang: _language(entry) for entry in entries if entry.lang}
        several = len(set(codes.values())) > 1
        spelling: dict[str, str] = {}
        self.rows: dict[str, list[Entry]] = {}
        self.draws: dict[tuple[str, str, str], list[Verdict | Missing]] = {}
        self.arms: dict[str, dict[str, dict[str, Passage]]] = {}
        for entry in entries:
            # A judge's ability in one language says nothing of another, so they are never pooled.
            label = (
                f"{entry.judge} ({codes.get(entry.lang, 'no language given')})"
                if several
                else entry.judge
            )
            judge, arm = spelling.setdefault(label.casefold(), label), _arm(entry)
            work = entry.work.casefold() or None
            passage = f"{work}/{entry.passage.casefold()}" if work else entry.passage.casefold()
            self.rows.setdefault(judge, []).append(entry)
            self.arms.setdefault(judge, {}).setdefault(arm, {})[passage] = Passage(
                passage, "", work
            )
            self.draws.setdefault((judge, arm, passage), []).append(
                Missing("blank", f"{entry.where} has no score")
                if entry.score is None
                else Verdict(entry.score)
            )

    def subject(self, name: str, judges: Sequence[str]) -> Subject:
        first, *others = (self.arms[judge] for judge in judges)
        shared = {
            arm: [p for p in passages.values() if all(p.id in each.get(arm, ()) for each in others)]
            for arm, passages in first.items()
        }
        return Subject(name, tuple(judges), shared, is_panel=len(judges) > 1)

    async def ask(self, judge: str, arm: str, passages: Sequence[Passage]) -> list[Heard]:
        return [(Reading(tuple(self.draws[judge, arm, each.id])),) for each in passages]


async def audit_entries(
    lab: Lab, entries: Sequence[Entry], path: Path, axis: Axis = "voice"
) -> Finding:
    if not entries:
        raise InputError(f"{path} has no verdicts. Give a row for each judge, arm and passage.")
    _check(entries)
    table = _Table(entries)
    subjects = [table.subject(judge, [judge]) for judge in table.rows]
    for name, panel in lab.config.panels.items():
        if len(panel.deciders) > 1 and table.rows.keys() >= set(panel.deciders):
            subjects.append(
                table.subject(f"{name} (panel)" if name in table.rows else name, panel.deciders)
            )
    runner = Runner(audit_probe(axis), subjects, table.ask)
    judged = await runner.run()
    sittings = {
        judge: Sitting(
            model=judge,
            route=", ".join(sorted({row.route or "no route given" for row in rows})),
            channel=_channel(lab, {row.route for row in rows}),
            kind="model",
        )
        for judge, rows in table.rows.items()
    }
    writers = {
        f"a writer on {r}": _channel(lab, [r])
        for r in sorted({e.writer_route for e in entries})
        if r
    }
    rulings = {
        each.name: ruling_of(each, judged[each.name], sittings, writers) for each in subjects
    }
    command = shlex.join(["samehand", "audit", "--scores", str(path)])
    passages: dict[str, dict[str, Shown]] = {}
    for arms in table.arms.values():
        for arm, found in arms.items():
            passages.setdefault(arm, {}).update(
                {p.id: Shown(id=p.id, work=p.work) for p in found.values()}
            )
    finding = Finding(
        probe="audit",
        axis=axis,
        origin="table",
        sittings=sittings,
        judges={name: rulings[name] for name in table.rows},
        panels={each.name: rulings[each.name] for each in subjects if each.is_panel},
        owed=merged(
            i for j in table.rows for i in owed_by_audit(rulings[j], command, from_table=True)
        ),
        writers=writers,
        notes=[_NAMED_OTHERS]
        if "others" in passages and "others-transposed" not in passages
        else [],
        passages={arm: list(shown.values()) for arm, shown in passages.items()},
        marks=marks_of(runner),
    )
    return finding.model_copy(update={"suggested_panel": best_panel(finding, list(table.rows))})
