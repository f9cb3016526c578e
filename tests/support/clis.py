"""The pinned coding CLIs that .ci/setup.d/harnesses.sh installs. Tests never use one that is on the machine's PATH."""

import shutil
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / ".scratch/clis/node_modules/.bin"
PROGRAMS = {"claude-code": "claude", "codex": "codex", "opencode": "opencode"}


def cli(harness):
    """The path of a harness's CLI. The test is skipped without it."""
    path = FOLDER / PROGRAMS[harness]
    if not path.exists():
        pytest.skip("The coding CLIs are not installed: run .ci/setup.d/harnesses.sh")
    return path


def clean_env(home):
    """The whole environment for running a CLI by hand: a scratch home, no keys, no updates and no telemetry."""
    Path(home).mkdir(parents=True, exist_ok=True)
    node = Path(shutil.which("node") or "/usr/bin/node").parent
    off = ("AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD", "CLAUDE_CODE")
    return {
        "HOME": str(home),
        "PATH": f"{FOLDER}:{node}:/usr/bin:/bin",
        "LANG": "C.UTF-8",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "DISABLE_AUTOUPDATER": "1",
        **{f"OPENCODE_DISABLE_{name}": "1" for name in off},
    }
