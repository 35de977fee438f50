import contextlib
import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from medspan import InputError
from medspan.datasets.files import read_dataset
from medspan.datasets.pairs import read_pairs
from medspan.datasets.squad import read_squad

TEXT = "Aspirin eases pain. It thins the blood. Avoid it in children."


def row(key, text, start, **more):
    return {"id": key, "question": "Why?", "answers": [{"text": text, "answer_start": start}], **more}


def answer_texts(dataset):
    return [[c.text[c.sentences[i].start : c.sentences[i].end] for i in q.answer] for c, q in dataset.questions()]


def test_squad_rows_are_kept_repaired_or_rejected_and_reported():
    qas = [
        row("right", "pain. It", 14),
        row("shifted", "children", 50),
        row("impossible", "", 0, is_impossible=True),
        row("absent", "ulcers", 0),
        row("right", "pain", 14),
        row("blank", "pain", 14, question=" "),
    ]
    dataset = read_squad("a.json", {"data": [{"paragraphs": [{"context": TEXT, "qas": qas}]}]}, answers=True)
    assert [(q.id, q.answer) for _, q in dataset.questions()] == [
        ("right", (0, 1)),
        ("shifted", (2,)),
        ("impossible", ()),
    ]
    assert list(dataset.repaired.values()) == [["shifted"]]
    assert list(dataset.rejected.values()) == [["absent"], ["right"], ["blank"]]
    assert dataset.report()[1] == "a.json: rejected 1 (such as absent): the answer's text is not in the context"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ('{"data": [', "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ('{"questions": []}', "neither MASH-QA's nor SQuAD's"),
        ('{"data": [{"paragraphs": [{"qas": []}]}]}', r'paragraphs\[0\] has no valid "context"'),
        ('{"data": [{"paragraphs": [{"context": "A.", "sent_starts": [[9, 1]]}]}]}', "sent_starts"),
    ],
    ids=range(6),
)
def test_a_malformed_file_names_the_fault(tmp_path, content, message):
    (tmp_path / "a.json").write_text(content)
    with pytest.raises(InputError, match=message):
        read_dataset(tmp_path / "a.json")


def test_pairs_become_articles_that_keep_each_answer(tmp_path):
    answers = [[f"Fact {n} is first.", f"Fact {n} is second."] for n in range(10)]
    rows = "".join(json.dumps({"question": f"Topic{n}?", "answer": " ".join(a)}) + "\n" for n, a in enumerate(answers))
    (tmp_path / "pairs.jsonl.gz").write_bytes(gzip.compress(rows.encode()))
    dataset = read_dataset(tmp_path / "pairs.jsonl.gz", pairs=True)
    assert sorted(answer_texts(dataset)) == answers
    assert [len(context.sentences) for context in dataset.contexts] == [20, 20]


def test_a_page_becomes_sections_under_headings():
    kinds = ["information", "symptoms", "treatment"]
    pairs = [{"question": "What?", "qtype": kind, "answer": f"This is on {kind}."} for kind in kinds]
    dataset = read_pairs("pages", [{"focus": "Gout", "pairs": pairs}])
    assert answer_texts(dataset) == [[f"This is on {kind}."] for kind in kinds]
    assert all(sentence.opens_section for sentence in dataset.contexts[0].sentences[1:])


scalars = st.none() | st.booleans() | st.integers(-2, 70) | st.sampled_from(["", "pain", "x"])
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3), max_leaves=6)
answers = st.lists(st.dictionaries(st.sampled_from(["text", "answer_start", "answer_starts"]), values), max_size=2)


@given(answers | values, st.none() | values)
def test_any_row_gives_valid_sentences_or_a_reason(answers, starts):
    paragraph = {"context": TEXT, "qas": [{"id": 1, "question": "Why?", "answers": answers}]}
    if starts is not None:
        paragraph["sent_starts"] = starts
    with contextlib.suppress(InputError):
        dataset = read_squad("a.json", {"data": [{"paragraphs": [paragraph]}]}, answers=True)
        assert len(answer_texts(dataset)) + len(dataset.rejected) == 1
