"""What the weights say of themselves. Reading it does not load them."""

import json
from pathlib import Path


def weights_version(lang: str) -> str:
    path = Path(__file__).with_name("fitted") / f"{lang}.json"
    return str(json.loads(path.read_text(encoding="utf-8"))["version"])


def limits(lang: str, forensic: bool) -> str:
    return (
        "These weights have not been measured on held-out authors or on mimics. "
        "Strong mimics pass, and so do many writers of the same kind."
    )
