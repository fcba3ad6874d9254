"""Settling what the graders disagree on. Their own grades stay as they were."""

from collections.abc import Callable, Sequence

from samehand.bench.grading import sheets
from samehand.bench.grading.asking import AT_ONCE, Evaluator, consult
from samehand.bench.grading.grade import Desk, Sheet, marks_form
from samehand.bench.grading.marks import MARKS, Items, Reading, read_marks
from samehand.bench.pool import for_each
from samehand.bench.run import Record, Run
from samehand.bench.templates import render
from samehand.routes.question import Failure


def ruling_reader(sheet: Sheet, items: Items) -> Callable[[str], Reading]:
    sources = sheets.quotable(sheet)
    return lambda reply: read_marks(reply, sheet["id"], items, sources, must_quote=True)


def valid(records: Sequence[Record]) -> list[Record]:
    return [record["value"] for record in records if record["value"] is not None]


def rulings_of(adjudications: Sequence[Record]) -> Record:
    """The first valid ruling on an item stands."""
    rulings: Record = {section: {} for section in MARKS}
    for value in reversed(valid(adjudications)):
        for section in MARKS:
            rulings[section] |= value[section]
    return rulings


def disputes(grades: Sequence[Record], settled: Record | None = None) -> dict[str, list[str]]:
    values = valid(grades)
    return {
        section: [
            item
            for item in (values[0][section] if values else ())
            if len({value[section][item]["mark"] for value in values}) > 1
            and not (settled and item in settled[section])
        ]
        for section in MARKS
    }


def open_disputes(run: Run, sheet: str) -> dict[str, list[str]]:
    settled = rulings_of(run.numbered(f"adjudications/{sheet}"))
    return disputes(run.numbered(f"grades/{sheet}"), settled)


async def adjudicate(desk: Desk, adjudicator: Evaluator) -> None:
    run = desk.run

    async def settle(name: str) -> None:
        sheet, items = desk.sheet(name), open_disputes(run, name)
        # Unnamed and shuffled, so that neither a grader's name nor its place can sway the ruling.
        grades = run.numbered(f"grades/{name}")
        values = valid(sorted(grades, key=lambda grade: run.opaque(name, grade["by"])))
        views = {
            section: {item: [value[section][item] for value in values] for item in items[section]}
            for section in MARKS
        }
        prompt = render("adjudicate", sheet=sheet, material=sheets.material(sheet), views=views)
        form = marks_form("adjudication", sheet, items) | {"views": views}
        result = await consult(desk.asker, adjudicator, prompt, form, ruling_reader(sheet, items))
        if not isinstance(result, Failure):
            result["disputes"] = items
        desk.file("adjudications", name, adjudicator, result)

    def is_due(name: str) -> bool:
        mine = [r for r in run.numbered(f"adjudications/{name}") if r["by"] == adjudicator.name]
        return any(open_disputes(run, name).values()) and len(valid(mine)) == len(mine)

    due = sorted(filter(is_due, map(run.sheet_id, run.answered())))
    desk.asker.expect(len(due))
    await for_each(due, settle, AT_ONCE)
