"""The built wheel holds all that `demo` and `init` need."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_demo_and_init_work_from_a_wheel(tmp_path):
    site = tmp_path / "site"

    def python(*arguments, folder=tmp_path, input=None):
        env = os.environ | {"PYTHONPATH": str(site)}
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(command, cwd=folder, env=env, input=input, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    python("-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(site)
    assert python("-c", "import threadkeep; print(threadkeep.__file__)").startswith(str(site))

    assert "Heron 430" in python("-m", "threadkeep", "demo", "--chat", input="book a flight to Lisbon on Friday\n")
    python("-m", "threadkeep", "init", "mine")
    assert ".env" in (tmp_path / "mine/.gitignore").read_text()
    assert "1 passed" in python("-m", "pytest", "-q", "-p", "no:asyncio", folder=tmp_path / "mine")
