"""What the weights say of themselves. Reading it does not load them."""

import json
from pathlib import Path
from typing import Any

# From benchmarks/offline.py; docs/offline-judge.md has the tables. Renew them with the weights.
_SHOWN = {
    "en": "",
    "de": "",
    "fr": "",
    "zh": "",
}


def weights_version(lang: str) -> str:
    return str(_about(lang)["version"])


def limits(lang: str, forensic: bool) -> str:
    """What the judge has been shown to tell apart, and what it has not."""
    about = _about(lang)
    fitted = f"Fitted on {about['authors']} authors. {_SHOWN[lang]}"
    if not forensic:
        return f"{fitted} It asks whether a text sounds like the voice, so a good mimic passes."
    return (
        f"{fitted} It has met {about['mimics']} mimics, all by "
        f"{' and '.join(about['mimic_families'])} models. Nothing is known of other model "
        "families, of edited mimics or of people who imitate. A low score is no proof that a "
        "model wrote the text."
    )


def _about(lang: str) -> Any:
    path = Path(__file__).with_name("fitted") / f"{lang}.json"
    return json.loads(path.read_text(encoding="utf-8"))
