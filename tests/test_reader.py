import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import medspan
from medspan import Document

ASTHMA = Document(
    "Asthma narrows the airways of the lungs. It often starts in childhood. "
    "Asthma is treated with inhalers. A reliever inhaler opens the airways within minutes. "
    "Pollen, smoke and cold air can set off an attack.",
    source="asthma",
)
FOOTBALL = Document("The match ended in a draw. The home side missed a penalty. Tickets go on sale soon.", "football")


def quoted(answer):
    return " ".join(span.text for span in answer.evidence)


@pytest.mark.parametrize(
    ("question", "wanted", "unwanted"),
    [
        ("What are the symptoms?", "paler skin", "blood loss"),
        ("What causes iron deficiency anaemia?", "blood loss", "paler skin"),
        ("How is it diagnosed?", "full blood count", "constipation"),
        ("side effects of iron tablets", "constipation", "full blood count"),
        ("Which foods are rich in iron?", "lentils", "chest pain"),
    ],
)
def test_the_answering_section_is_quoted(reader, leaflet, question, wanted, unwanted):
    answer = reader.ask(question, medspan.load(leaflet))
    assert wanted in quoted(answer)
    assert unwanted not in quoted(answer)


def test_the_answer_has_every_key_of_the_contract(reader, leaflet):
    answer = reader.ask("What are the symptoms?", medspan.load(leaflet), kind="list").to_dict()
    assert json.loads(json.dumps(answer)) == answer
    keys = "question status kind intent question_type confidence evidence exact verdict summary knowledge skipped model"
    assert list(answer) == keys.split()
    assert (answer["status"], answer["kind"], list(answer["model"])) == ("answered", "list", ["name", "version"])
    assert list(answer["evidence"][0]) == ["source", "start", "end", "text", "score", "page", "section", "stance"]
    assert (answer["evidence"][0]["source"], answer["evidence"][0]["section"]) == (str(leaflet), "Symptoms")


@pytest.mark.parametrize("document", [FOOTBALL, Document(""), Document("---\n\n***")])
def test_a_document_without_the_answer_gives_not_found(reader, document):
    answer = reader.ask("How is asthma treated?", [document])
    assert (answer.status, answer.evidence) == ("not_found", [])


def test_neither_order_nor_unrelated_documents_change_the_answer(reader, leaflet):
    documents = [FOOTBALL, *medspan.load(leaflet), ASTHMA]
    alone = reader.ask("How is asthma treated?", ASTHMA)
    assert "inhalers" in quoted(alone)
    assert reader.ask(alone.question, documents) == reader.ask(alone.question, documents[::-1]) == alone


def test_two_documents_that_answer_are_both_quoted(reader):
    other = Document(ASTHMA.text.replace("with inhalers", "with steroid inhalers"), "other")
    answer = reader.ask("How is asthma treated?", [ASTHMA, other, FOOTBALL])
    assert {span.source for span in answer.evidence} == {"asthma", "other"}


def test_an_answer_is_found_at_the_end_of_a_long_document(reader):
    filler = "".join(f"## Match {n}\n\n{FOOTBALL.text} The crowd was {n} strong.\n\n" for n in range(400))
    answer = reader.ask("How is asthma treated?", Document(f"{filler}## Asthma\n\n{ASTHMA.text}"))
    assert "inhalers" in quoted(answer)
    assert "penalty" not in quoted(answer)


def test_threads_can_share_a_reader(reader):
    def ask(number):
        return reader.ask("How is asthma treated?", Document(f"{ASTHMA.text} Leaflet {number % 3}."))

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, range(12))) == [ask(number) for number in range(12)]


noise = st.lists(
    st.sampled_from(
        ["\n", "\r\n", "\n\n", "\n- ", "\n# ", " ", ". ", "😀", "e\u0301", "10⁹", "ﬁ", "İ", "\ud800", "\0", "**"]
    )
    | st.text(max_size=12),
    max_size=12,
).map("".join)


@settings(max_examples=60)
@given(noise, noise, noise)
def test_quote_offsets_survive_any_text(reader, before, within, after):
    text = f"{before}\n\n{ASTHMA.text.replace('often', within)}\n\n{after}"
    spans = reader.ask("How is asthma treated?", Document(text)).evidence
    assert spans
    assert all(span.text and text[span.start : span.end] == span.text for span in spans)
    assert all(a.end <= b.start for a, b in pairwise(spans))


@pytest.mark.parametrize(
    ("question", "documents", "message"),
    [
        (" ?", [ASTHMA], "question is empty"),
        ("why " * 400, [ASTHMA], "limit is 250"),
        ("Why?", [], "no documents"),
        ("Why?", "Some text.", "must be Document"),
        ("Why?", [ASTHMA, Document("Other.", "asthma")], "two different documents"),
    ],
)
def test_bad_arguments_are_explained(reader, question, documents, message):
    with pytest.raises(medspan.InputError, match=message):
        reader.ask(question, documents)


@pytest.mark.usefixtures("reader")
def test_a_cached_model_answers_without_torch_the_hub_or_telemetry():
    program = """
import os, sys
os.environ.pop("ORT_DISABLE_TELEMETRY", None)
sys.addaudithook(lambda event, _: os._exit(9) if event in ("socket.connect", "socket.getaddrinfo") else None)
import medspan.cli.main
assert "numpy" not in sys.modules
medspan.Reader().ask("Why?", medspan.Document("Because."))
print(sorted({"torch", "transformers", "huggingface_hub", "onnx"} & set(sys.modules)), end=" ")
print(os.environ["ORT_DISABLE_TELEMETRY"])
"""
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "[] 1\n"


def test_two_far_apart_sections_are_both_quoted(reader):
    sections = {
        "Warnings for drivers": "The tablets can make you sleepy. Do not drive until you know how they affect you.",
        "How to take it": "Swallow one tablet at night. Drink a glass of water with it.",
        "Storage": "Keep the pack in a dry cupboard. Return old tablets to a pharmacy.",
        "Warnings in pregnancy": "The tablets may harm an unborn baby. Tell your doctor if you are pregnant.",
        "Ingredients": "Each tablet holds lactose and starch.",
    }
    document = Document("".join(f"## {heading}\n\n{body}\n\n" for heading, body in sections.items()))
    answer = reader.ask("What are the warnings?", document)
    assert [span.section for span in answer.evidence] == ["Warnings for drivers", "Warnings in pregnancy"]


LITHIUM = Document(
    "# Lithium\n\nLithium steadies mood in bipolar disorder.\n\n"
    "## Dosage\n\nThe usual starting dose is 400 mg at night. It is lowered if the eGFR falls below 60.\n\n"
    "## Interactions\n\nNaproxen and diuretics raise its level in the blood.\n\n"
    "## Side effects\n\nThirst and a fine tremor are common.\n",
    source="lithium",
)


@pytest.mark.parametrize("drug", ["naproxen", "sertraline", "insulin", "codeine"])
@pytest.mark.parametrize("question", ["What is the dose of {}?", "{} dosage"])
def test_another_drugs_dose_is_not_quoted(reader, question, drug):
    assert reader.ask(question.format(drug), LITHIUM).status == "not_found"


def test_the_right_drugs_document_is_quoted_beside_one_that_mentions_it(reader):
    answer = reader.ask("What is the dose of naproxen?", [LITHIUM, Document("Naproxen: take 250 mg twice a day.")])
    assert quoted(answer) == "Naproxen: take 250 mg twice a day."


@pytest.mark.parametrize(
    ("question", "wanted"), [("Does it interact with naproxen?", "Naproxen"), ("What is the eGFR limit?", "below 60")]
)
def test_a_rare_word_is_found_where_it_stands(reader, question, wanted):
    assert wanted in quoted(reader.ask(question, LITHIUM))


def test_british_and_american_spellings_give_one_answer(reader, leaflet):
    british, american = (reader.ask(f"What causes {w}?", medspan.load(leaflet)) for w in ("anaemia", "anemia"))
    assert british.evidence == american.evidence != []
