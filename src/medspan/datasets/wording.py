"""Headings and rewordings for articles made from pairs, so that no single template is learnt."""

import random
import re
from collections.abc import Sequence

from medspan.evidence.words import STOP_WORDS

# For each of MedQuAD's question types: headings, then questions. {} is the subject.
_WORDINGS = {
    "information": (
        "Overview|About {}|Summary|Description|Introduction|What is {}?|What it is",
        "What is {}?|What is it?|Tell me about {}|define {}|What does {} mean?",
    ),
    "symptoms": (
        "Symptoms|Signs and symptoms|Symptoms of {}|What to look out for|Clinical features|How it feels",
        "What are the symptoms?|What are the signs of {}?|How do I know if I have {}?|{} symptoms|symptoms",
    ),
    "treatment": (
        "Treatment|Management|Treating {}|How is it treated?|Therapy|What can help",
        "How is it treated?|What is the treatment?|What can be done for {}?|{} treatment|Is there a cure for {}?",
    ),
    "causes": (
        "Causes|Why it happens|Aetiology|What causes {}?|Cause",
        "What causes it?|Why do people get {}?|What are the causes?|cause of {}|How do you get {}?",
    ),
    "genetic changes": (
        "Causes|Genetics|Genetic changes|Genes involved",
        "What causes {}?|Which gene is involved?|What mutations cause {}?",
    ),
    "inheritance": (
        "Inheritance|Inheritance pattern|Does it run in families?|Passing it on",
        "Is it hereditary?|Can I pass {} to my children?|How is {} inherited?",
    ),
    "frequency": (
        "Frequency|Epidemiology|Prevalence|How common is it?",
        "How common is it?|How rare is {}?|{} prevalence|How many people have it?",
    ),
    "exams and tests": (
        "Diagnosis|Tests|Exams and tests|Investigations|Getting diagnosed",
        "How is it diagnosed?|What tests are done for {}?|{} diagnosis|Which tests will I need?",
    ),
    "outlook": (
        "Outlook|Prognosis|What to expect|Recovery",
        "What is the prognosis?|Will {} get better?|What is the long-term outlook for {}?",
    ),
    "susceptibility": (
        "Risk factors|Who gets it|Who is at risk?",
        "Who is at risk?|What are the risk factors for {}?|Who gets {}?",
    ),
    "prevention": (
        "Prevention|Preventing {}|Lowering your risk|How to avoid it",
        "How can I prevent it?|Can {} be prevented?|How do I avoid getting {}?",
    ),
    "complications": (
        "Complications|Possible problems|Long-term effects",
        "What are the complications?|What problems can {} lead to?",
    ),
    "research": (
        "Research|Clinical trials|Current studies",
        "What research is being done?|Are there trials on {}?",
    ),
}


def heading_for(kind: str, focus: str, question: str, rng: random.Random) -> str:
    """A heading for a section of this kind."""
    return rng.choice(_WORDINGS[kind][0].split("|")).format(focus) if kind in _WORDINGS else question


def ask_about(kind: str, focus: str, question: str, rng: random.Random) -> str:
    """The question as given, or as someone with the page in front of them might type it."""
    if kind in _WORDINGS and rng.random() < 0.85:
        return rng.choice(_WORDINGS[kind][1].split("|")).format(focus)
    return question.replace("(are) ", "").replace(" ?", "?")


def heading_from(question: str, neighbours: Sequence[str], rng: random.Random) -> str:
    """A heading for the answer to `question`: mostly the few words that set it apart from its neighbours."""
    if rng.random() < 0.15:
        return question
    words = [word for word in re.findall(r"[\w'-]+", question) if word.casefold() not in STOP_WORDS]
    own = [word for word in words if sum(word in other for other in neighbours) <= 2] or words or [question]
    kept = sorted(rng.sample(range(len(own)), min(len(own), rng.randint(1, 3))))
    return " ".join(own[index] for index in kept).capitalize()
