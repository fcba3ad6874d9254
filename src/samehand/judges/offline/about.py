"""What the weights say of themselves. Reading it does not load them."""

import json
from pathlib import Path
from typing import Any

# From benchmarks/offline.py; docs/offline-judge.md has the tables. Renew them with the weights.
_SHOWN = {
    "en": ("older literature and present-day prose", "0.87 to 0.96", "0.85 to 0.96", ""),
    "de": ("older literature and speeches", "0.92 to 0.96", "0.90 to 0.95", "blogs or fiction"),
    "fr": ("older literature and speeches", "0.89 to 0.96", "0.85 to 0.96", "blogs or fiction"),
    "zh": ("older literature, blogs and speeches", "0.88 to 0.95", "0.86 to 0.94", "fiction"),
}


def weights_version(lang: str) -> str:
    return str(_about(lang)["version"])


def limits(lang: str, forensic: bool) -> str:
    """What the judge has been shown to tell apart, and what it has not."""
    about = _about(lang)
    kinds, plain_auc, forensic_auc, untested = _SHOWN[lang]
    fitted = (
        f"Fitted on {about['authors']} authors. From one passage, it tells other authors apart "
        f"with an AUC of {forensic_auc if forensic else plain_auc} in {kinds}, so some writers "
        "of the same kind pass."
    )
    if untested:
        fitted += f" It is untested on present-day {untested}."
    if not forensic:
        return f"{fitted} It asks whether a text sounds like the voice, so a good mimic passes."
    return (
        f"{fitted} It has met {about['mimics']} mimics, all by "
        f"{' and '.join(about['mimic_families'])} models, and tells most new ones from the author. "
        "Nothing is known of other model families, of edited mimics or of people who imitate. "
        "A low score is no proof that a model wrote the text."
    )


def _about(lang: str) -> Any:
    path = Path(__file__).with_name("fitted") / f"{lang}.json"
    return json.loads(path.read_text(encoding="utf-8"))
