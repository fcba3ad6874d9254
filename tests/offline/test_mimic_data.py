import json

from support.offline_prose import FOLDER


def test_every_mimic_says_that_a_model_wrote_it_and_how():
    records = [
        json.loads(line)
        for path in FOLDER.glob("*.jsonl")
        for line in path.read_text(encoding="utf-8").splitlines()
    ]
    prompts = {path.stem for path in FOLDER.with_name("prompts").iterdir()}
    assert {record["origin"] for record in records} == {"model-written"}
    assert {record["prompt"] for record in records} <= prompts
