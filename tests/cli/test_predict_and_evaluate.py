import json

import pytest


@pytest.fixture
def gold(tmp_path):
    """Five sentences; one answer is a single run and one is two runs."""
    starts = [[3 * index, 2] for index in range(5)]
    qas = [
        {"id": key, "question": "Why?", "answers": [{"answer_starts": [starts[index] for index in answer]}]}
        for key, answer in (("one", [0, 1]), ("two", [1, 3, 4]))
    ]
    path = tmp_path / "gold.json"
    path.write_text(
        json.dumps({"data": [{"paragraphs": [{"context": "A. B. C. D. E.", "sent_starts": starts, "qas": qas}]}]})
    )
    return path


def written(tmp_path, content):
    (tmp_path / "predictions.json").write_text(json.dumps(content))
    return tmp_path / "predictions.json"


def test_scores_match_a_count_on_paper(cli, gold, tmp_path):
    report = json.loads(cli("evaluate", gold, written(tmp_path, {"one": [1, 0, 0], "two": [1, 2]}), "--json")[1])
    scores = {
        subset: {k: v["value"] for k, v in s.items() if k != "questions"} for subset, s in report["scores"].items()
    }
    assert scores["all"] == {
        "precision": 75,
        "recall": 60,
        "f1": 66.67,
        "em": 50,
        "crp": 70,
        "crp_selecting_nothing": 50,
        "crp_pooled": 70,
        "crp_pooled_selecting_nothing": 50,
    }
    assert (scores["one_run"]["f1"], scores["several_runs"]["f1"]) == (100, 40)
    assert report["warnings"] == []


def test_a_missing_prediction_counts_against_and_is_reported(cli, gold, tmp_path):
    out = cli("evaluate", gold, written(tmp_path, {"one": [0, 1]}))[1]
    assert "1 questions have no prediction" in out
    assert next(line for line in out.splitlines() if line.startswith("Recall")).split()[1] == "40.0"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"one": [5]}, "has only 5"),
        ({"one": "A."}, "not a list"),
        ({"x": []}, "none of the question ids"),
        ([], "one JSON"),
    ],
)
def test_bad_predictions_get_one_line(refused, gold, tmp_path, content, message):
    assert message in refused("evaluate", gold, written(tmp_path, content))


def test_predict_needs_no_gold_answers_and_always_answers(cli, toy_data, tmp_path):
    content = json.loads(toy_data.read_text())
    del content["data"][5:]
    questions = [row for article in content["data"] for row in article["paragraphs"][0]["qas"]]
    for row in questions:
        del row["answers"]
    questions[0]["question"] = "Who won the match?"
    (tmp_path / "blind.json").write_text(json.dumps(content))
    assert cli("predict", tmp_path / "blind.json", "-o", tmp_path / "out.json")[0] == 0
    predictions = json.loads((tmp_path / "out.json").read_text())
    assert list(predictions) == [row["id"] for row in questions]
    assert all(indices and set(indices) <= set(range(7)) for indices in predictions.values())

    f1 = json.loads(cli("evaluate", toy_data, tmp_path / "out.json", "--json")[1])["scores"]["all"]["f1"]
    assert f1["low"] < f1["value"] < f1["high"]


def test_predict_refuses_an_output_that_would_lose_work(refused, gold, tmp_path):
    assert "is the data file" in refused("predict", gold, "-o", gold)
    assert "cannot write" in refused("predict", gold, "-o", tmp_path / "absent" / "out.json")
