import os
import subprocess
import sys
import zipfile
from pathlib import Path


def test_the_wheel_is_small_and_answers_outside_the_checkout(tmp_path, leaflet):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=Path(__file__).parent.parent, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    assert wheel.stat().st_size <= 40_000_000
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    program = "import medspan.cli.main as cli; print(cli.__file__); cli.main()"
    out = subprocess.check_output(
        [sys.executable, "-c", program, "ask", "What are the symptoms?", leaflet],
        cwd=tmp_path,
        env={**os.environ, "PYTHONPATH": str(tmp_path / "site")},
        text=True,
    )
    assert out.startswith(str(tmp_path / "site"))
    assert "paler skin" in out
