import numpy as np
import pytest
from tokenizers import Tokenizer

from medspan.documents.sentences import split_sentences
from medspan.evidence.inputs import MAX_INPUT_TOKENS, make_query, reader_inputs, scout_inputs
from medspan.evidence.model import EvidenceSettings, load_passes
from medspan.evidence.windows import choose_windows
from medspan.runtime.folder import ModelFolder
from medspan.runtime.session import Hardware


@pytest.fixture(scope="module")
def preparer():
    folder = ModelFolder.open()
    return load_passes(folder, EvidenceSettings.of(folder), Hardware()).preparer


def prepare(preparer, text):
    return preparer.prepare(text, split_sentences(text))


def read(preparer, query, article, window):
    features = scout_inputs(query, article)["features"]
    return reader_inputs(query, article, features, np.array(window), preparer.reader_tokens)


def test_the_reader_gets_question_semantics_sentences_and_triples_in_that_order(preparer):
    article = prepare(preparer, "# Use\nTake one. Skip this. Then rest.")
    inputs = read(preparer, make_query("how much", preparer, "treatment how", "pill is a drug"), article, [0, 2])
    tokenizer = Tokenizer.from_str(preparer.reader_tokens.json)

    def spell(ids):
        return " ".join(map(tokenizer.id_to_token, ids.tolist()))

    assert spell(inputs["ids"]) == (
        "[CLS] how much [SEP] treatment how [SEP] use : take one . then rest . [SEP] pill is a drug [SEP]"
    )
    assert [spell(inputs["ids"][row > 0]) for row in inputs["members"]] == ["take one .", "then rest ."]
    assert inputs["follows"].tolist() == [1, 0]


def test_a_special_token_in_a_text_stays_text(preparer):
    assert preparer.reader_tokens.separator[0] not in preparer.reader_tokens.encode(["a [SEP] b"])[0]


def test_every_token_of_a_very_long_sentence_is_kept(preparer):
    text = "tablets and " * 900 + "capsules"
    article = prepare(preparer, text)
    assert set(article.sentence_of) == {0}
    assert [token for piece in article.tokens for token in piece] == preparer.reader_tokens.encode([text])[0]


def test_far_apart_candidates_share_a_window(preparer):
    article = prepare(preparer, "The patient should take one tablet each morning. " * 200)
    likelihood = np.zeros(200, np.float32)
    likelihood[[20, 180]] = 0.5
    [window] = choose_windows(make_query("dose", preparer), article, likelihood, 320)
    assert {19, 20, 21, 179, 180, 181} <= set(window)


def test_a_long_answer_to_a_long_question_is_read_whole_in_windows_that_fit(preparer):
    article = prepare(preparer, "".join(f"## Step {n}\nTake one tablet each morning with food.\n" for n in range(90)))
    query = make_query("dose " * 240, preparer)
    windows = choose_windows(query, article, np.full(90, 0.9, np.float32), 320)
    assert np.concatenate(windows).tolist() == list(range(90))
    assert all(len(read(preparer, query, article, window)["ids"]) <= MAX_INPUT_TOKENS for window in windows)
