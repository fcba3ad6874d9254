"""Model-written prose for the offline judge's tests: the mimics, which come eight to a voice."""

import json
from pathlib import Path

FOLDER = Path(__file__).parents[2] / "scripts" / "offline" / "mimics"


def voices(lang):
    return [
        [json.loads(line)["text"] for line in path.read_text(encoding="utf-8").splitlines()]
        for path in sorted(FOLDER.glob(f"{lang}-*.jsonl"))
    ]
