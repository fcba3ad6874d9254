"""What a question's form asks of an answer.

This is only a first look, to catch a slip while the person who made it is still at hand. Whoever
asked the question reads the answer, and may be stricter.
"""

import re
import unicodedata
from collections.abc import Mapping
from typing import Any

Form = Mapping[str, Any]

_JSON_KINDS = ("grade", "adjudication", "guess")
_NUMBER = r"(\d{1,6}(?:[.,]\d{1,20})?)"
_OF_TEN = r"分?\s?(?:/|⁄|out of|von|sur)\s?10(?!\d)"


def _marker(form: Form) -> str | None:
    return str(form["marker"]) if form.get("kind") == "score" and "marker" in form else None


def _plain(text: str) -> str:
    folded = unicodedata.normalize("NFKC", text)
    kept = (c for c in folded if unicodedata.category(c) != "Cf" and c not in "*_`$[]()\"'【】")
    return " ".join("".join(kept).split())


def hint(form: Form) -> str:
    if marker := _marker(form):
        return f"End it with the line `{marker}: X/10`, where X is your score from 0 to 10."
    return "Give it as the one JSON object described above." * (form.get("kind") in _JSON_KINDS)


def completed(form: Form, text: str) -> str:
    """People who are asked for a score often write nothing else, or leave out the scale."""
    if not (marker := _marker(form)):
        return text
    last_line = _plain(text.rstrip().rpartition("\n")[2])
    label = rf"{re.escape(marker)} ?:? ?"
    if bare := re.fullmatch(rf"{_NUMBER}\.? ?(?:{_OF_TEN})?", _plain(text)):
        return f"{marker}: {bare[1]}/10"
    if unscaled := re.fullmatch(label + _NUMBER, last_line, re.IGNORECASE):
        return f"{text}\n{marker}: {unscaled[1]}/10"
    return text


def flaw(form: Form, text: str) -> str | None:
    if form.get("kind") in _JSON_KINDS and not 0 <= text.find("{") < text.rfind("}"):
        return "it holds no JSON object"
    if marker := _marker(form):
        line = rf"{re.escape(marker)}(?: score)? ?[:=]? ?(?:[-–—] )?{_NUMBER} ?{_OF_TEN}"
        scores = re.findall(line, _plain(text), re.IGNORECASE)
        if not scores:
            return f"it has no line `{marker}: X/10`"
        if float(scores[-1].replace(",", ".")) > 10:
            return f"its score, {scores[-1]}, is not between 0 and 10"
    return None


def is_final(form: Form, text: str) -> bool:
    """Is this surely an answer that counts, so that changing it would be a second try?"""
    return form.get("kind") in ("score", "episode") and flaw(form, text) is None
