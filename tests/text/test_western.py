"""The quick ways through Western text give what the patterns give."""

from unittest.mock import patch

from hypothesis import example, given
from hypothesis import strategies as st
from support.prose import prose

from samehand.judges.verdict_line import holds_verdict_line
from samehand.routes.tokens import _size
from samehand.text.characters import _INVISIBLE, clean
from samehand.text.language import detect
from samehand.text.overlap import _codes
from samehand.text.segments import length

EVERY = bytes(range(256)).decode("cp1252", "ignore")
PIECES = [*EVERY, *[" ", " the ", " und ", " le ", "VOICE", "fit", ": 7/10", "x" * 50] * 20]


def findings(text):
    return (
        [length(text, lang) for lang in ("en", "zh")],
        detect(text),
        list(_codes(text)),
        _size.__wrapped__(text),
        holds_verdict_line(text, "VOICEFIT"),
    )


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
@example(" ".join(f"a{character}b {character}" for character in EVERY if character != "\xad"))
@example("x" * 100 + " " + "x" * 101)
@example("VºICEFIT: 7/10")
@example("voice\xadfit: 7/10")
@example("“VOICE**FIT**: 7/10”")
@example("VOICE<b>FIT: 7/10")
@example(prose("fr", 300, seed=1))
@example(prose("de", 300, seed=1))
def test_a_table_finds_what_the_pattern_finds(text):
    quick = findings(text)
    with patch("samehand.text.western.as_bytes", return_value=None):
        assert findings(text) == quick


def test_no_invisible_character_passes_for_printable():
    texts = [f"a{chr(point)}" for point in range(0x10000)]
    assert {clean(text) for text in texts if _INVISIBLE.search(text)} == {"a"}
