import json
import os
import re
import shutil
import time
from pathlib import Path

import onnx
import pytest
from huggingface_hub import hf_hub_download

from medspan.runtime.cache import built_graph
from medspan.runtime.folder import ModelFolder

QUESTION = "What are the symptoms?"


@pytest.fixture
def cache(reader, tmp_path, monkeypatch):
    """An empty cache. The hub's own already holds the bases, since `reader` is set up."""
    monkeypatch.setenv("MEDSPAN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_a_killed_first_run_then_two_at_once_leave_a_usable_cache(cache, spawn, leaflet):
    first = spawn("setup")
    while not list(cache.glob("graphs/reader-*.partial/*.onnx")):
        assert first.poll() is None
        time.sleep(0.005)
    first.kill()
    first.wait()
    rivals = [spawn("ask", QUESTION, leaflet, "--json") for _ in range(2)]
    answers = [json.loads(rival.communicate()[0]) for rival in rivals]
    assert answers[0] == answers[1]
    assert answers[0]["evidence"][0]["section"] == "Symptoms"
    assert len(list(cache.glob("graphs/*.onnx"))) == 3
    assert not list(cache.glob("graphs/*.partial"))


@pytest.mark.usefixtures("cache")
def test_a_damaged_graph_is_built_again():
    path = built_graph(ModelFolder.open(), "scout", int8=True)
    whole = path.read_bytes()
    path.write_bytes(whole[:-5000] + bytes(5000))
    assert built_graph(ModelFolder.open(), "scout", int8=True).read_bytes() == whole


def test_offline_the_error_says_what_to_fetch_and_doing_so_works(cache, spawn, leaflet, tmp_path):
    offline = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path / "hub")}
    process = spawn("setup", env=offline)
    error = process.communicate()[1]
    assert (process.returncode, error.count("\n")) == (2, 1)
    downloads = re.findall(r"https://huggingface.co/(\S+)/resolve/(\w+)/(\S+) to (\S+\.safetensors)", error)
    assert len(downloads) == 2
    for repository, revision, name, target in downloads:
        Path(target).parent.mkdir(exist_ok=True)
        shutil.copyfile(hf_hub_download(repository, name, revision=revision), target)
    assert "Ready" in spawn("setup", env=offline).communicate()[0]
    shutil.rmtree(cache / "bases")
    assert "paler skin" in spawn("ask", QUESTION, leaflet, env=offline).communicate()[0]


def test_a_base_with_the_wrong_hash_is_refused(cache, refused):
    (cache / "bases").mkdir(parents=True)
    (cache / "bases" / "sentence-transformers--all-MiniLM-L6-v2.safetensors").write_bytes(b"half a download")
    assert "incomplete or the wrong file" in refused("setup")


def test_a_cache_that_cannot_be_written_is_explained(cache, refused):
    cache.write_text("a file is in the way")
    assert "set MEDSPAN_CACHE" in refused("setup")


@pytest.mark.parametrize(("network", "layers"), [("embedder", 2), ("reader", 6)])
def test_every_weight_is_refilled_and_the_encoder_is_integer(network, layers):
    graph = onnx.load(built_graph(ModelFolder.open(), network, int8=True)).graph
    assert not [entry.name for entry in graph.input if "." in entry.name]
    assert sum(node.op_type == "MatMulInteger" for node in graph.node) == 6 * layers
