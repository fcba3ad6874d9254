import shutil

import pytest
from support.prose import prose
from support.voices import OTHER, by_author, run, write_folder, write_voice


@pytest.fixture(scope="session")
def _calibrated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    write_voice(folder / "my-writing")
    write_folder(folder / "stimuli/flat", [prose("en", 415, seed=n, style=OTHER) for n in range(8)])
    (folder / "draft.md").write_text(by_author(900, "draft"), encoding="utf-8")
    (folder / "dull.md").write_text(prose("en", 415, seed="dull", style=OTHER), encoding="utf-8")
    flags = f"--voice {folder / 'my-writing'} --stimuli {folder / 'stimuli'} --lab {folder}"
    assert run(f"audit {flags} --json").json["judges"]["offline"]["grade"] == "fit-for-purpose"
    assert run(f"calibrate {flags} --false-rejection 0.05").code == 0
    return folder


@pytest.fixture
def lab(_calibrated, tmp_path, monkeypatch):
    """The current folder: a lab with an offline gate, which draft.md passes and dull.md fails."""
    folder = shutil.copytree(_calibrated, tmp_path / "lab")
    monkeypatch.chdir(folder)
    return folder
