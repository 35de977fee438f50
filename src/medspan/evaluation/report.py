"""Score a predictions file against a MASH-QA or SQuAD file."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from medspan.datasets.files import read_dataset, read_json_values
from medspan.errors import InputError
from medspan.evaluation.evidence import Outcome, estimate
from medspan.evidence.decoding import runs_of
from medspan.runtime.folder import ModelFolder


def evaluate(gold: Path, predictions: Path, model: ModelFolder) -> dict[str, Any]:
    """Scores for all questions and by the answer's shape, with whatever should temper them."""
    dataset = read_dataset(gold)
    predicted = _read_predictions(predictions)
    questions = list(dataset.questions())
    if not questions:
        raise InputError(f"{gold} has no gold answers to score against")
    known = {question.id for _, question in questions}.union(*dataset.rejected.values())
    if known.isdisjoint(predicted):
        raise InputError(f"{predictions} has none of the question ids in {gold}")

    subsets: dict[str, list[Outcome]] = {"all": [], "one_run": [], "several_runs": []}
    for context, question in questions:
        chosen, answer = predicted.get(question.id, []), question.answer or ()
        if any(index >= len(context.sentences) for index in chosen):
            raise InputError(
                f"{predictions}: question {question.id} has sentence {max(chosen)}, but its text has only "
                f"{len(context.sentences)}, counted from 0"
            )
        outcome = Outcome(context.group, len(context.sentences), answer, chosen)
        subsets["all"].append(outcome)
        if answer:
            subsets["one_run" if len(runs_of(answer)) == 1 else "several_runs"].append(outcome)

    marks = [context.fingerprint(question) for context, question in questions]
    seen = {use: sum(mark in own for mark in marks) for use, own in model.questions_seen().items()}
    warnings = dataset.report()
    if missing := sum(question.id not in predicted for _, question in questions):
        warnings.append(f"{missing} questions have no prediction, and count as selecting nothing")
    if unknown := len(predicted.keys() - known):
        warnings.append(f"{unknown} predictions are for ids that {gold.name} lacks, and are not scored")
    warnings += [
        f"the model {model.name} was {use} on {count} of these {len(questions)} questions, which flatters its scores"
        for use, count in seen.items()
        if count
    ]
    scores = {
        name: {"questions": len(outcomes), **{key: asdict(value) for key, value in estimate(outcomes).items()}}
        for name, outcomes in subsets.items()
        if outcomes
    }
    return {"scores": scores, "seen_by_model": seen, "warnings": warnings}


def _read_predictions(path: Path) -> dict[str, list[int]]:
    values = read_json_values(path)
    if len(values) != 1 or not isinstance(values[0], dict):
        raise InputError(f"{path} must hold one JSON object, from question ids to lists of sentence indices")
    for key, indices in values[0].items():
        if not isinstance(indices, list) or not all(type(index) is int and index >= 0 for index in indices):
            raise InputError(f"{path} is not a predictions file: {key!r} is not a list of sentence indices")
    return values[0]
