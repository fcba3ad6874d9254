"""A model as second finder: it lists a text's names, and the name map is corrected by its list."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from samehand.routes.asker import Asker
from samehand.routes.fencing import fence
from samehand.routes.question import Failure, Question
from samehand.text.names.name_map import SECTIONS
from samehand.text.names.results import Kind
from samehand.text.segments import length, passages
from samehand.voice.writing import fill, wording

# Models skip names in a much longer stretch.
STRETCH_WORDS = 3000
_TRIES = 2
_FIELD = re.compile(r"^[\W_]*(people|places|terms)[*_ ]*[:：](.*)$", re.MULTILINE | re.IGNORECASE)
_BETWEEN_NAMES = re.compile("[;；,，、]")


@dataclass
class Listing:
    """What the model listed, the stretches that it answered for, and why it did not for others."""

    names: dict[str, Kind] = field(default_factory=dict)
    read: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def stretches(text: str, lang: str) -> Iterator[str]:
    """All of the text, in even parts that end with sentences."""
    words = length(text, lang)
    if words:
        parts = passages(text, lang, max(words / math.ceil(words / STRETCH_WORDS), 1))
        cuts = [0, *(part.start for part in parts[1:]), len(text)]
        yield from (text[start:end].strip() for start, end in pairwise(cuts))


def read_reply(reply: str) -> dict[str, Kind] | None:
    """None unless all three lines are there: a name that is left out counts against it."""
    lines = {section.lower(): names for section, names in _FIELD.findall(reply)}
    if lines.keys() != SECTIONS.keys():
        return None
    return {
        name: kind
        for section, kind in reversed(SECTIONS.items())
        for written in _BETWEEN_NAMES.split(lines[section])
        if (name := " ".join(written.split()).strip('*_`"“”.。 ')) and name.lower() != "none"
    }


async def list_names(asker: Asker, model: str, texts: Sequence[str], lang: str) -> Listing:
    parts = list(dict.fromkeys(part for text in texts for part in stretches(text, lang)))
    asker.expect(len(parts))

    async def ask(part: str) -> dict[str, Kind] | str:
        prompt = fill(wording()["names"]["question"], passage=fence(part, "text"))
        for draw in range(_TRIES):
            reply = await asker.ask(Question(model, prompt, draw=draw, expected_tokens=300))
            if isinstance(reply, Failure):
                return reply.message
            if (names := read_reply(reply.text)) is not None:
                return names
        return "The reply lacked one of the lines PEOPLE, PLACES and TERMS."

    listing = Listing()
    for part, names in zip(parts, await asker.each(model, ask, parts), strict=True):
        if isinstance(names, str):
            listing.problems.append(names)
        else:
            listing.read.append(part)
            listing.names = names | listing.names
    return listing
