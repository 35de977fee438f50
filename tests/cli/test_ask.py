import json
import os
import random
import shutil

import pytest

import medspan
from medspan.runtime.folder import SHIPPED

QUESTION = "What are the symptoms?"


def test_quotes_are_shown_under_their_source(cli, leaflet):
    status, out, _ = cli("ask", QUESTION, leaflet)
    assert status == 0
    assert out.startswith(f"{leaflet}, line")
    assert ": Symptoms\n" in out
    assert "  - paler skin than usual\n" in out


def test_json_equals_the_python_answer(cli, reader, leaflet):
    assert (
        json.loads(cli("ask", QUESTION, leaflet, "--json")[1]) == reader.ask(QUESTION, medspan.load(leaflet)).to_dict()
    )


def test_stdin_is_read_and_highlighted_but_cannot_steer_the_terminal(spawn, leaflet):
    text = leaflet.read_text(encoding="utf-8").replace("paler skin", "paler [red]skin\x1b[2J")
    environment = {**os.environ, "FORCE_COLOR": "1", "TERM": "xterm", "NO_COLOR": "", "PYTHONUTF8": "1"}
    out, _ = spawn("ask", QUESTION, "-", env=environment).communicate(text)
    assert "stdin" in out
    assert "\x1b[30;103m- paler [red]skin" in out
    assert "\x1b[2J" not in out


def test_not_found_succeeds_and_names_what_was_skipped(cli, tmp_path):
    (tmp_path / "match.txt").write_text("The match ended in a draw. Tickets go on sale soon.")
    (tmp_path / "scan.pdf").write_bytes(b"%PDF-1.7")
    status, out, _ = cli("ask", "How is asthma treated?", tmp_path)
    assert status == 0
    assert "Not found" in out
    assert "scan.pdf" in out


def test_bad_arguments_get_one_line(refused, leaflet):
    assert "question is empty" in refused("ask", "  ", leaflet)
    assert "nothing.md does not exist" in refused("ask", QUESTION, "nothing.md")
    assert "SOURCE" in refused("ask", QUESTION)
    assert "threads must be" in refused("ask", QUESTION, leaflet, "--threads", "0")
    assert "no such folder" in refused("ask", QUESTION, leaflet, "--model", "owner/model")


@pytest.mark.parametrize(
    "content",
    [
        b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR",
        b"%PDF-1.4 text",
        b"PK\3\4\x14\0\0\0",
        random.Random(0).randbytes(3000),
        bytes(64),
    ],
    ids=["png", "pdf", "zip", "random", "zeros"],
)
def test_a_binary_file_gets_one_line(refused, tmp_path, content):
    (tmp_path / "a.txt").write_bytes(content)
    assert "a.txt is not a text file" in refused("ask", QUESTION, tmp_path / "a.txt")


@pytest.mark.parametrize("name", sorted(path.name for path in SHIPPED.iterdir() if path.name != "README.md"))
def test_a_damaged_or_missing_model_file_gets_one_line(refused, leaflet, tmp_path, name):
    model = shutil.copytree(SHIPPED, tmp_path / "model")
    (model / name).write_bytes((model / name).read_bytes()[:100])
    assert "broken model folder" in refused("ask", QUESTION, leaflet, "--model", model)
    (model / name).unlink()
    assert name in refused("ask", QUESTION, leaflet, "--model", model)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "upgrade medspan"),
        ({"settings": {}}, "does not describe an evidence model"),
        ({"settings": None}, "does not describe an evidence model"),
        ({"networks": {}}, "does not describe an evidence model"),
        ({"files": []}, "manifest cannot be read"),
        ({"files": {}}, "does not list"),
    ],
)
def test_a_wrong_manifest_gets_one_line(refused, leaflet, tmp_path, change, message):
    manifest = shutil.copytree(SHIPPED, tmp_path / "model") / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    assert message in refused("ask", QUESTION, leaflet, "--model", manifest.parent)
