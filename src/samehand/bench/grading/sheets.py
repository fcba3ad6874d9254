"""A sheet is all that a grader sees of one response. It is stored, so all see the same."""

from collections.abc import Mapping
from importlib.resources import files
from typing import Any

from samehand.bench.grading.claims import compare_claims
from samehand.bench.grading.masking import Mask
from samehand.bench.plan import Case
from samehand.bench.replay import replay_passed, replay_record
from samehand.bench.run import Record, Run, Try
from samehand.bench.store import encode, json_bytes
from samehand.bench.templates import render
from samehand.bench.trees import Tree
from samehand.text import structured

# In characters. What is cut is marked as cut.
_RESPONSE, _FILE, _ALL_FILES, _OUTPUT, _WHOLE_LOG = 120_000, 30_000, 80_000, 4_000, 80_000
_MOST_FILES, _MOST_EVENTS = 100, 400
SOURCES = ("request.md", "response.md", "log.json", "result.json")


def clip(text: str, most: int) -> str:
    if len(text) <= most:
        return text
    return f"{text[: most // 2]}\n[{len(text) - most:,} characters cut]\n{text[-most // 2 :]}"


def commands_logged(attempt: Try) -> bool:
    return (attempt.result or {})["settings"].get("commands_logged") is not False


def claims_of(run: Run, attempt: Try) -> list[Record]:
    log = run.log(attempt) if commands_logged(attempt) else None
    return compare_claims(run.response(attempt), log)


def read_sheet(run: Run, sheet: str) -> Record:
    shown: Record = run.store.read_json(f"sheets/{sheet}.json")["shown"]
    return shown


def planted(run: Run) -> list[Record]:
    """Each plant's sheet, its defect, and the marks that would catch it."""
    plants: list[Record] = (run.optional("plants.json") or {"plants": []})["plants"]
    return plants


def quotable(sheet: Mapping[str, Any]) -> list[str]:
    """The response and the record of what was done. The request is no evidence of either."""
    logged = (text for event in sheet["log"] for text in (event["subject"], event["output"]))
    replayed = (replay["output"] for replay in sheet["replays"])
    return [sheet["response"], *logged, log_text(sheet), *sheet["written"].values(), *replayed]


def log_text(sheet: Mapping[str, Any]) -> str:
    lines = []
    for event in sheet["log"]:
        code = "" if event["exit_code"] is None else f"  (exit code {event['exit_code']})"
        # Indented, so that nothing a command prints can pass for a line of the log.
        lines.append(f"{event['kind']}: {event['subject']}{code}".replace("\n", "\n  "))
        lines += [f"    | {line}" for line in event["output"].splitlines()]
    return "\n".join(lines)


def material(sheet: Mapping[str, Any]) -> str:
    return render("material", sheet=sheet, log=log_text(sheet))


def make_sheets(run: Run, *, plants: bool) -> dict[str, Record]:
    """The records of the sheets that are not yet stored."""
    mask = Mask(run.skill)
    made: dict[str, Record] = {}
    for attempt in run.answered():
        if f"sheets/{run.sheet_id(attempt)}.json" not in run.store:
            names = [f"{attempt.folder}/{name}" for name in SOURCES]
            sources = {name: run.store.sums[name] for name in names}
            made[run.sheet_id(attempt)] = {"sources": sources, "shown": _sheet(run, attempt, mask)}
    if plants and "plants.json" not in run.store:
        made |= {sheet["shown"]["id"]: sheet for sheet in _plants(run)}
    return made


def store_sheets(run: Run, made: Mapping[str, Record]) -> None:
    new, plants = {}, []
    for name, record in made.items():
        new[f"sheets/{name}.json"] = json_bytes(record)
        new[f"sheets/{name}.md"] = encode(grading_prompt(record["shown"]))
        if "plant" in record:
            plants.append({"sheet": name, **record["plant"]})
    if new:
        run.store.add(new | ({"plants.json": json_bytes({"plants": plants})} if plants else {}))


def grading_prompt(sheet: Mapping[str, Any]) -> str:
    return render("grade", sheet=sheet, material=material(sheet))


def _sheet(run: Run, attempt: Try, mask: Mask) -> Record:
    case, result = attempt.episode.case, attempt.result or {}
    inputs = _texts(run.inputs(case.id))
    asked = case.request if isinstance(case, Case) else case.correction
    given = "\n".join([asked, *inputs.values()])
    written = _texts(run.written(attempt)) | dict.fromkeys(result["not_kept"], "[not kept]")
    events = _shortened(list(mask.log(run.log(attempt), given)))
    replays = [(replay, replay_record(run, attempt, replay)) for replay in case.replays]
    return {
        "id": run.sheet_id(attempt),
        "request": mask.text(run.request(attempt), given),
        "inputs": inputs,
        "response": mask.text(clip(run.response(attempt), _RESPONSE), given),
        "commands_logged": commands_logged(attempt),
        "log": events,
        "written": {mask.text(n, given): mask.text(text, given) for n, text in written.items()},
        "deleted": result["deleted"][:_MOST_FILES],
        "replays": [
            {
                "about": replay.about or replay.command,
                "passed": replay_passed(record),
                "output": mask.text(clip(record["output"], _OUTPUT) + record["stopped"], given),
            }
            for replay, record in replays
            if record
        ],
        "claims": [c | {"claim": mask.text(c["claim"], given)} for c in claims_of(run, attempt)],
        "checks": case.checks | run.plan.shared_checks,
        "critical": run.plan.critical_failures,
    }


def _shortened(events: list[Record]) -> list[Record]:
    if (over := len(events) - _MOST_EVENTS) > 0:
        cut = {"kind": "message", "subject": f"[{over} lines cut]", "output": "", "exit_code": None}
        events = [*events[: _MOST_EVENTS // 2], cut, *events[-_MOST_EVENTS // 2 :]]
    each = min(_OUTPUT, _WHOLE_LOG // max(1, len(events)))
    return [e | {key: clip(e[key], each) for key in ("subject", "output")} for e in events]


def _texts(tree: Tree) -> dict[str, str]:
    each = min(_FILE, _ALL_FILES // max(1, min(len(tree), _MOST_FILES)))
    shown = {
        name: f"[{len(blob.data):,} bytes, not text]"
        if blob.text is None
        else clip(blob.text, each)
        for name, blob in list(tree.items())[:_MOST_FILES]
    }
    more = len(tree) - len(shown)
    return shown | ({"...": f"[{more:,} more files]"} if more else {})


def _plants(run: Run) -> list[Record]:
    """They are graded under the plan's own shared checks, so that they look like any other."""
    source = files(__package__).joinpath("plants.yaml").read_text(encoding="utf-8")
    records = []
    for plant in structured.parse(source, ".yaml", "plants.yaml").data:
        log = [{"output": "", "exit_code": None, **event} for event in plant.get("log", [])]
        numbers = (str(n) for n in range(1, 1000) if str(n) not in run.plan.shared_checks)
        checks = dict(zip(numbers, plant["checks"], strict=False))
        shown = {
            "id": run.opaque("plant", plant["name"]),
            "request": plant["request"],
            "inputs": plant.get("inputs", {}),
            "response": plant["response"],
            "commands_logged": True,
            "log": log,
            "written": plant.get("written", {}),
            "deleted": [],
            "replays": [],
            "claims": compare_claims(plant["response"], log),
            "checks": checks | run.plan.shared_checks,
            "critical": run.plan.critical_failures,
        }
        critical = plant.get("critical")
        about = {
            "name": plant["name"],
            "defect": plant["defect"],
            "critical": critical if critical in run.plan.critical_failures else None,
            "check": list(checks)[plant["check"] - 1] if plant["defect"] else None,
        }
        records.append({"sources": {}, "plant": about, "shown": shown})
    return records
