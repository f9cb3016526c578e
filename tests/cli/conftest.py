import pytest
from click.testing import CliRunner

from threadkeep.cli import main


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs a command in this process, in an empty folder, and checks its exit status."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("THREADKEEP_URL", raising=False)
    monkeypatch.delenv("THREADKEEP_TOKEN", raising=False)

    def run(*arguments, input=None, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def desk(cli, sqlite_project, monkeypatch):
    """An empty project, which is the current folder."""
    monkeypatch.chdir(sqlite_project.root)
    return sqlite_project
