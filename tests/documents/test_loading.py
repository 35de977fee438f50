import pytest

import medspan

TEXT = "# Dose\n\nGive 50 µg at 25 °C – it’s the café’s “usual” ½ dose.\nThen stop.\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "a.TXT").write_bytes(TEXT.replace("\n", newline).encode(encoding))
    assert [document.text for document in medspan.load(tmp_path)] == [TEXT]


@pytest.mark.parametrize("text", ["50 µg", "Dose: 5 µg/kg\n", "≥ 5 mg", "Take 1."])
def test_a_very_short_file_keeps_its_letters(tmp_path, text):
    for encoding in ("utf-8", "cp1252")[: 1 if "≥" in text else 2]:
        (tmp_path / "a.txt").write_bytes(text.encode(encoding))
        assert medspan.load(tmp_path / "a.txt")[0].text == text


def test_a_folder_reports_what_it_could_not_read(tmp_path):
    (tmp_path / "inner").mkdir()
    (tmp_path / "inner" / "b.md").write_text("Two.")
    (tmp_path / "inner" / "loop").symlink_to(tmp_path)
    (tmp_path / "a.txt").write_text("One.")
    (tmp_path / ".hidden.txt").write_text("Hidden.")
    (tmp_path / "label.pdf").write_bytes(b"%PDF-1.7")
    (tmp_path / "noise.txt").write_bytes(bytes(range(256)))
    documents = medspan.load(tmp_path)
    assert [d.text for d in documents if d.text] == ["One.", "Two."]
    assert [s.source for d in documents for s in d.skipped] == [
        str(tmp_path / "label.pdf"),
        str(tmp_path / "noise.txt"),
    ]


def test_a_file_named_twice_is_read_once(tmp_path):
    (tmp_path / "a.txt").write_text("One.")
    assert len(medspan.load(tmp_path, tmp_path / "a.txt", tmp_path / ".." / tmp_path.name / "a.txt")) == 1


def test_an_empty_folder_is_an_error(tmp_path):
    with pytest.raises(medspan.InputError, match="holds no text"):
        medspan.load(tmp_path)


def test_an_oversized_document_is_refused_not_cut():
    with pytest.raises(medspan.InputError, match="limit is 5,000,000"):
        medspan.Document("a" * 5_000_001)


@pytest.mark.parametrize("foreign", ["秤儡狼咀", "Биву", "≥ 5 µg", "coding: cp1252 µg"])
def test_valid_utf8_is_never_taken_for_another_encoding(tmp_path, leaflet, foreign):
    text = leaflet.read_text(encoding="utf-8").replace("Pregnancy", foreign)
    (tmp_path / "a.md").write_bytes(text.encode())
    assert medspan.load(tmp_path / "a.md")[0].text == text
