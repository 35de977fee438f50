import json
import shutil
import sys

import numpy as np
import pytest
import torch
import transformers
from safetensors.numpy import load_file
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors, trainers

import medspan
from medspan.training.evidence import train_evidence
from medspan.training.networks import BiLSTM
from medspan.training.settings import EvidenceTraining


class Killed(Exception):
    pass


def tiny_encoder(folder, data, architecture):
    """An untrained encoder, with a vocabulary of the data's words and its family's special tokens."""
    tokenizer = Tokenizer(models.WordLevel(unk_token="<unk>"))
    tokenizer.normalizer = normalizers.Lowercase()
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.train([str(data)], trainers.WordLevelTrainer(special_tokens=["<s>", "<pad>", "</s>", "<unk>"]))
    processor = processors.RobertaProcessing if architecture == "roberta" else processors.BertProcessing
    tokenizer.post_processor = processor(("</s>", 2), ("<s>", 0))
    transformers.PreTrainedTokenizerFast(tokenizer_object=tokenizer).save_pretrained(folder)
    sizes = (
        {"dim": 32, "hidden_dim": 64} if architecture == "distilbert" else {"hidden_size": 32, "intermediate_size": 64}
    )
    config = transformers.AutoConfig.for_model(
        architecture, vocab_size=tokenizer.get_vocab_size(), num_hidden_layers=3, num_attention_heads=2, **sizes
    )
    torch.manual_seed(0)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    return str(folder)


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("MEDSPAN_CACHE", str(tmp_path / "cache"))


@pytest.mark.parametrize("architecture", ["bert", "roberta", "distilbert"])
def test_a_trained_folder_learns_its_data_and_stands_alone(cli, toy_data, tmp_path, architecture):
    encoder, model = tiny_encoder(tmp_path / "encoder", toy_data, architecture), tmp_path / "toy"
    content = json.loads(toy_data.read_text())
    content["data"][0]["paragraphs"][0]["qas"][0]["answers"] = []
    (tmp_path / "data.json").write_text(json.dumps(content))
    options = ["--encoder", encoder, "--scout-encoder", encoder, "--scouts", 2, "--device", "cpu"]
    status, _, log = cli("train", "evidence", tmp_path / "data.json", "-o", model, *options)
    assert status == 0, log
    assert "rejected 1 (such as drugaa-0): it has no answer" in log
    assert "dev F1" in log
    assert all(str(tmp_path).encode() not in path.read_bytes() for path in model.iterdir())

    for folder in (encoder, tmp_path / "cache", tmp_path / "toy.run"):
        shutil.rmtree(folder)
    cli("predict", toy_data, "-o", tmp_path / "out.json", "--model", model)
    report = json.loads(cli("evaluate", toy_data, tmp_path / "out.json", "--model", model, "--json")[1])
    assert report["scores"]["all"]["f1"]["value"] > 85
    assert sum(report["seen_by_model"].values()) == 159
    assert "toy was trained on" in report["warnings"][0]
    assert medspan.Reader(model).ask("Who makes it?", medspan.Document("A firm makes it.")).model.name == "toy"


def test_a_resumed_run_ends_with_the_weights_of_an_unbroken_one(toy_data, tmp_path):
    encoder = tiny_encoder(tmp_path / "encoder", toy_data, "bert")
    settings = {"encoder": encoder, "scout_encoder": encoder, "scouts": 2, "epochs": 2}
    training = EvidenceTraining((toy_data,), **settings)

    def kill_in_the_reader(line):
        if line.startswith("reader: step"):
            raise Killed

    with pytest.raises(Killed):
        train_evidence(training, tmp_path / "broken", device="cpu", report=kill_in_the_reader)
    assert not (tmp_path / "broken").exists()
    with pytest.raises(medspan.InputError, match="other data or settings"):
        train_evidence(EvidenceTraining((toy_data,), seed=1, **settings), tmp_path / "broken")
    log = []
    train_evidence(training, tmp_path / "broken", device="cpu", report=log.append)
    train_evidence(training, tmp_path / "whole", device="cpu", report=lambda _: None)
    assert any(line.startswith("reader: resuming") for line in log)
    for name in ("embedder", "scout", "reader"):
        broken, whole = (load_file(tmp_path / run / f"{name}.safetensors") for run in ("broken", "whole"))
        assert all(np.array_equal(broken[key], whole[key]) for key in whole)


def test_padding_does_not_reach_the_bilstm():
    torch.manual_seed(0)
    layer, states = BiLSTM(8), torch.randn(1, 6, 8)
    padded = layer(states, torch.tensor([[1.0, 1, 1, 1, 0, 0]]))
    assert torch.allclose(padded[:, :4], layer(states[:, :4], torch.ones(1, 4)), atol=1e-6)


def test_bad_training_arguments_get_one_line(refused, toy_data, tmp_path):
    train = ("train", "evidence", toy_data, "-o")
    assert "already exists" in refused(*train, toy_data.parent)
    assert "epochs must be" in refused(*train, tmp_path / "a", "--epochs", 0)
    assert "absent.json does not exist" in refused(*train, tmp_path / "a", "--extra", "absent.json:5")
    assert "encoder folder" in refused(*train, tmp_path / "a", "--scout-encoder", tmp_path / "absent")


def test_without_the_extra_training_says_how_to_install_it(refused, toy_data, tmp_path, monkeypatch):
    monkeypatch.delitem(sys.modules, "medspan.training.evidence")
    monkeypatch.setitem(sys.modules, "torch", None)
    assert 'pip install ".[train]"' in refused("train", "evidence", toy_data, "-o", tmp_path / "a")
