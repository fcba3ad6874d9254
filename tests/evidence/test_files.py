import hashlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from samehand.errors import InputError
from samehand.evidence.files import read_json, replacing, write_json
from samehand.evidence.records import canonical, digest, dump_around


def test_the_canonical_form_never_changes():
    expected = hashlib.sha256('{"a":[1.5,null],"b":"é"}'.encode()).hexdigest()
    assert digest({"b": "é", "a": [1.5, None]}) == expected


@given(st.text() | st.just("\ud83d"))
def test_any_text_comes_back(tmp_path, text):
    write_json(tmp_path / "a" / "f.json", {"schema": 1, "text": text})
    assert read_json(tmp_path / "a" / "f.json", what="finding", schema=1)["text"] == text


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "f.json"
    path.write_text("old", encoding="utf-8")
    with pytest.raises(OSError, match=r"f\.json"), replacing(path) as file:
        file.write("half")
        raise OSError(28, "No space left on device")
    assert (list(tmp_path.iterdir()), path.read_text(encoding="utf-8")) == ([path], "old")


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"schema": 2}', "Upgrade"),
        ("[]", "no `schema`"),
        ("<<<<<<< HEAD", "not valid JSON"),
        ('{"schema": 1, "x": NaN}', "NaN"),
        ("[" * 100_000, "not valid JSON"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_file_is_refused_clearly(tmp_path, content, words):
    (tmp_path / "f.json").write_text(content, encoding="utf-8")
    with pytest.raises(InputError, match=words):
        read_json(tmp_path / "f.json", what="finding", schema=1)


@given(st.text(), st.text())
def test_escaping_a_shared_text_once_changes_nothing(shared, rest):
    def dump(text):
        return canonical({"alone": text, "joined": text + rest})

    assert dump_around(shared, dump) == dump(shared)
