"""Blind grading, and the separate question that measures how blind it was."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from samehand.bench.grading import sheets
from samehand.bench.grading.asking import AT_ONCE, Evaluator, consult
from samehand.bench.grading.marks import GUESSES, MARKS, Items, Reading, read_guess, read_marks
from samehand.bench.pool import for_each
from samehand.bench.run import Record, Run
from samehand.bench.templates import render
from samehand.routes.asker import Asker
from samehand.routes.question import Cause, Failure

Sheet = Mapping[str, Any]


def grade_reader(sheet: Sheet) -> Callable[[str], Reading]:
    return lambda reply: read_marks(reply, sheet["id"], sheet, sheets.quotable(sheet))


def guess_reader(sheet: Sheet) -> Callable[[str], Reading]:
    return lambda reply: read_guess(reply, sheet["id"])


def marks_form(kind: str, sheet: Sheet, items: Items) -> Record:
    """Enough to draw a form, check its quotations, and compose the reply."""
    return {
        "kind": kind,
        "sheet": sheet["id"],
        "marks": {section: list(marks) for section, marks in MARKS.items()},
        **{section: {item: sheet[section][item] for item in items[section]} for section in MARKS},
        "shown": {key: value for key, value in sheet.items() if key not in ("id", *MARKS)},
    }


class Desk:
    """Hands sheets to evaluators, and files each answer in the run as it comes."""

    def __init__(self, run: Run, asker: Asker) -> None:
        self.run, self.asker = run, asker
        self.failures: dict[str, None] = {}  # in order, each once
        self._unstored: dict[str, Record] = {}

    def sheet(self, name: str) -> Sheet:
        record = self._unstored.get(name)
        return record["shown"] if record else sheets.read_sheet(self.run, name)

    def lacks(self, folder: str, name: str, evaluator: Evaluator) -> bool:
        return all(r["by"] != evaluator.name for r in self.run.numbered(f"{folder}/{name}"))

    def file(self, folder: str, name: str, evaluator: Evaluator, result: Record | Failure) -> None:
        if not isinstance(result, Failure):
            if not self.asker.dry_run:
                self.run.append(f"{folder}/{name}", result)
        elif result.cause not in (Cause.WAITING, Cause.DRY_RUN):
            self.failures[f"{evaluator.name}: {result.message}"] = None

    def prepare(self, *, plants: bool) -> list[str]:
        made = sheets.make_sheets(self.run, plants=plants)
        if self.asker.dry_run:
            self._unstored = made
        else:
            sheets.store_sheets(self.run, made)
        names = [self.run.sheet_id(attempt) for attempt in self.run.answered()]
        names += [plant["sheet"] for plant in sheets.planted(self.run) if plants]
        return list(dict.fromkeys([*names, *made]))

    async def grade(self, names: Sequence[str], graders: Sequence[Evaluator]) -> None:
        async def grade_one(pair: tuple[str, Evaluator]) -> None:
            name, grader = pair
            sheet = self.sheet(name)
            stored = name not in self._unstored
            prompt = self.run.text(f"sheets/{name}.md") if stored else sheets.grading_prompt(sheet)
            form = marks_form("grade", sheet, sheet)
            result = await consult(self.asker, grader, prompt, form, grade_reader(sheet))
            self.file("grades", name, grader, result)

        due = [(n, grader) for n in names for grader in graders if self.lacks("grades", n, grader)]
        due.sort(key=lambda pair: self.run.opaque("shuffle", pair[0], pair[1].name))
        self.asker.expect(len(due))
        await for_each(due, grade_one, AT_ONCE)

    async def guess(self, guesser: Evaluator) -> None:
        async def guess_one(name: str) -> None:
            sheet = self.sheet(name)
            prompt = render("guess", sheet=sheet, material=sheets.material(sheet))
            form = {"kind": "guess", "sheet": name, "choices": list(GUESSES)}
            result = await consult(self.asker, guesser, prompt, form, guess_reader(sheet))
            self.file("guesses", name, guesser, result)

        first = [t for t in self.run.answered() if not t.episode.after and not t.start["extra"]]
        names = sorted(map(self.run.sheet_id, first))
        due = [name for name in names if self.lacks("guesses", name, guesser)]
        self.asker.expect(len(due))
        await for_each(due, guess_one, AT_ONCE)
