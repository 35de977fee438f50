from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from medspan.documents.plain import plain
from medspan.documents.sentences import split_sentences

MARKS = [
    "\n",
    "\n\n",
    "\r\n",
    " ",
    ". ",
    "? ",
    "# ",
    "## ",
    "- ",
    "1. ",
    "**",
    "> ",
    "|",
    "---",
    "===",
    ":",
    "\t",
    "e.g. ",
]
texts = st.lists(st.sampled_from([*MARKS, "Take it", "DOSE", "5 mg", "😀", "é"]) | st.text(max_size=5)).map("".join)


def sentences(text):
    return [text[s.start : s.end] for s in split_sentences(text)]


def sections(text):
    return [(s.headings, text[s.start : s.end]) for s in split_sentences(text)]


@pytest.mark.parametrize(
    "expected",
    [
        ["Some lacked vitamin D.", "None had rickets."],
        ["Test for hepatitis B.", "Vaccinate contacts."],
        ["Give 2.5 mg i.v. over 5 min.", "Then stop."],
        ["Take 1 tab. b.i.d. with food.", "Do not crush."],
        ["Take it p.o.", "Rest afterwards."],
        ["Infection with S. aureus or E. coli is common.", "It responds to treatment."],
        ["Dr. Grey gave approx. 5 mg, i.e. Half of it.", "10 patients left."],
        ["See Fig. 2 and Lee et al. (2019) for 5 mg vs. 10 mg.", "Both worked."],
        ["It works.[1]", "It is safe.12,13", "It is cheap."],
        ["**Stop at once.**", "Call a doctor."],
        ["It is licensed by the U.S. Food and Drug Administration.", "Ask first."],
        ["Store at 25 °C.", "Protect from light."],
        ["Levels fell.", "mRNA was stable."],
        ["take one tablet.", "do not crush it!", "is it safe?"],
        ["Avoid St. John's wort.", "Use .5 mg at most."],
        ["Max. 4 g a day.", "Give 5 mg. IV use is rare."],
    ],
)
def test_medical_notation_does_not_end_a_sentence(expected):
    assert sentences(" ".join(expected)) == expected


def test_headings_label_sentences_and_nest():
    text = "# Drug\nIntro.\n## Dose\nOne a day.\n### Children\nHalf.\n\nStorage\n-------\nKeep cool."
    assert sections(text) == [
        (("Drug",), "Intro."),
        (("Drug", "Dose"), "One a day."),
        (("Drug", "Dose", "Children"), "Half."),
        (("Drug", "Storage"), "Keep cool."),
    ]


@pytest.mark.parametrize(
    "heading", ["Side effects", "SIDE EFFECTS", "**Side effects**", "4.8 Side effects", "4. Side effects"]
)
@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_plain_text_headings_are_found(heading, gap):
    found = sections(f"Take one tablet a day.\n\n{heading}{gap}Nausea is common in the first week of treatment.")
    assert len(found) == 2
    assert found[1][0][-1].casefold().endswith("side effects")


@pytest.mark.parametrize(
    "line",
    [
        "Max 4 g daily",
        "Do not take with alcohol",
        "Take 2 tablets",
        "Shake well before use",
        "Overdose can be fatal",
        "Dose: one tablet",
    ],
)
def test_an_unpunctuated_instruction_stays_quotable(line):
    assert line in sentences(f"Read this first.\n\n{line}\n\nKeep the pack dry.")


def test_a_heading_over_nothing_stays_quotable():
    assert sentences("## Not for children\n## Dose\nOne a day.") == ["Not for children", "One a day."]


@pytest.mark.parametrize("bullet", ["- ", "* ", "• ", "•\t", "1. ", "a) ", "  + ", "-"])
def test_each_list_item_is_a_sentence(bullet):
    text = f"You may have:\n{bullet}fever\n{bullet}a rash on\n  the arms\n\nRest."
    assert sentences(text) == ["You may have:", "fever", "a rash on\n  the arms", "Rest."]
    assert [s.in_list for s in split_sentences(text)] == [False, True, True, False]


def test_lines_without_bullets_are_not_headings():
    assert sentences("You may have:\nFever\nRash\nCough\n\nRest.") == [
        "You may have:",
        "Fever",
        "Rash",
        "Cough",
        "Rest.",
    ]


@pytest.mark.parametrize("line", ["-20 °C is the limit.", "> 65 years: halve the dose.", ">= 40 kg: one tablet."])
def test_a_sign_is_not_taken_for_markup(line):
    assert sentences(line) == [line]


def test_a_wrapped_sentence_is_whole():
    text = "The usual starting dose for an adult with normal kidneys is\n"
    text += "10 mg, which a doctor may raise after talking to the local\nNHS staff."
    assert sentences(text) == [text]


def test_a_table_row_is_one_sentence():
    assert sentences("| Age | Dose |\n|---|---|\n| 6 | 5 mg. Once. |") == ["| Age | Dose |", "| 6 | 5 mg. Once. |"]


def test_models_see_text_without_markup():
    assert plain("A **bold**\n[link](http://example.org/a_(b)) isnâ\x80\x99t 10⁹") == "A bold link isn’t 10⁹"


@settings(max_examples=500)
@given(texts)
def test_sentences_are_ordered_trimmed_and_within_the_text(text):
    found = split_sentences(text)
    assert all(0 <= s.start < s.end <= len(text) for s in found)
    assert all(a.end <= b.start for a, b in pairwise(found))
    assert all(s == s.strip() for s in sentences(text))


@settings(max_examples=500)
@given(st.lists(st.sampled_from([*MARKS, " Word ", " word "])).map("".join))
def test_no_word_is_lost(text):
    found = split_sentences(text)
    in_sentences = sum(text[s.start : s.end].count("ord") for s in found)
    in_headings = sum(heading.count("ord") for s in found if s.opens_section for heading in s.headings)
    assert in_sentences <= text.count("ord") <= in_sentences + in_headings


@pytest.mark.parametrize("case", [str.upper, str.capitalize])
def test_a_numbered_heading_beside_bullets_is_a_heading(case):
    first, second = case("warnings"), case("interactions")
    text = f"1. {first}\n• pregnancy\n• liver disease\n\n2. {second}\nAvoid alcohol."
    assert sections(text) == [((first,), "pregnancy"), ((first,), "liver disease"), ((second,), "Avoid alcohol.")]


def test_a_numbered_list_with_bullets_under_it_stays_a_list():
    text = "Signs:\n1. Fever\n   - at night\n2. Rash\n\nRest."
    assert sentences(text) == ["Signs:", "Fever", "at night", "Rash", "Rest."]
