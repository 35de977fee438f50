#!/usr/bin/env bash
# Trains the shipped evidence model. Run it again to resume.
#   recipes/evidence.sh DATA_FOLDER OUTPUT_FOLDER
# docs/training.md describes the files that DATA_FOLDER must hold.
set -euo pipefail
data=${1:?usage: recipes/evidence.sh DATA_FOLDER OUTPUT_FOLDER}
output=${2:?usage: recipes/evidence.sh DATA_FOLDER OUTPUT_FOLDER}

exec medspan train evidence "$data/mashqa/train.json" \
  --dev "$data/mashqa/dev.json" \
  --extra "$data/mashqa/question_answer_pairs.jsonl.gz" \
  --extra "$data/medquad/medquad.jsonl.gz:1800" \
  --extra "$data/covid_qa/covid_qa.json" \
  --seed 0 \
  --note "The data is from MASH-QA (Zhu et al. 2020; Apache-2.0, the text is WebMD's), MedQuAD (Ben Abacha and
Demner-Fushman 2019; CC BY 4.0) and COVID-QA (deepset; Apache-2.0), as their authors labelled it.
train.json and dev.json are cut from MASH-QA's validation split: a ninth of the questions that the
published systems were trained on. The pairs are from its training split, without their articles." \
  -o "$output/medspan-evidence"
