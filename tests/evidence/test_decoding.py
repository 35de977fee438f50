import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from medspan.documents.sentences import split_sentences
from medspan.evidence.decoding import IMPOSSIBLE, MAX_RUN, Decoder, Scores, runs_of
from medspan.evidence.quotes import complete_lists


def scores(relevance, likely_runs=(), pieces=None):
    pieces = np.arange(len(relevance)) if pieces is None else np.array(pieces)
    runs = np.full((len(pieces), MAX_RUN), IMPOSSIBLE, np.float32)
    for row, piece in enumerate(pieces):
        for extent in range(min(MAX_RUN, len(pieces) - row)):
            if pieces[row + extent] == piece + extent:
                runs[row, extent] = 20 if (row, extent + 1) in likely_runs else 0
    return Scores(pieces, np.array(relevance, np.float32), runs, 0)


def test_far_apart_runs_are_both_chosen():
    relevance = [5, 5, 5, *[-6] * 10, 5, 5, 5, -6]
    chosen = Decoder().decode(scores(relevance, {(0, 3), (13, 3)}))
    assert runs_of(chosen) == [range(3), range(13, 16)]


def test_an_answer_may_be_longer_than_the_longest_run():
    assert len(Decoder().decode(scores([8] * (2 * MAX_RUN), {(0, MAX_RUN), (MAX_RUN, MAX_RUN)}))) == 2 * MAX_RUN


@given(st.dictionaries(st.integers(0, 60), st.floats(-30, 30), min_size=1))
def test_something_that_was_read_is_always_chosen(logits):
    pieces = sorted(logits)
    chosen = Decoder().decode(scores([logits[piece] for piece in pieces], pieces=pieces))
    assert chosen
    assert set(chosen) <= set(pieces)
    assert all(0 <= chance <= 1 for chance in chosen.values())


def test_lists_are_quoted_with_what_they_need():
    text = "Read on. Do not take it if you:\n- are pregnant\n- have ulcers\n- take warfarin\n\nAsk first."

    def completed(*indices):
        return sorted(complete_lists(text, split_sentences(text), dict.fromkeys(indices, 0.9)))

    assert completed(3) == [1, 3]
    assert completed(1) == completed(2, 3) == [1, 2, 3, 4]
    assert completed(0, 5) == [0, 5]


def test_a_label_and_its_sentence_come_together():
    text = "Adults:\nTake 10 mg.\n\nChildren:\nTake 5 mg."
    for index in (2, 3):
        assert sorted(complete_lists(text, split_sentences(text), {index: 0.9})) == [2, 3]
