"""A broken project is refused with the file, the line and the cause."""

import pytest

from threadkeep import App
from threadkeep.app.checks import naming_scheme
from threadkeep.core.errors import ProjectError

GOOD = "from threadkeep import agent\n@agent\ndef one(run):\n    'One.'\n"


@pytest.mark.parametrize(
    ("path", "text", "line", "cause"),
    [
        ("threadkeep.yaml", "package: desk\nmodles: {}", 2, "Did you mean 'models'?"),
        ("threadkeep.yaml", "package: desk\nmodels:\n  a:\n    modle: x", 4, "Did you mean 'model'?"),
        ("threadkeep.yaml", "package: desk\nfallback: x", 2, "It belongs under 'search'"),
        ("threadkeep.yaml", "package: desk\n\tnames: x", 2, "not valid YAML"),
        ("threadkeep.yaml", "package: desk\npackage: desk", 2, "given twice"),
        ("threadkeep.yaml", "package: desk\ndatabase: ${NO_SUCH_VARIABLE}", 2, "NO_SUCH_VARIABLE is not set"),
        ("threadkeep.yaml", "package: desk\nlimits:\n  tool_calls: -1", 3, "greater than 0"),
        ("threadkeep.yaml", "\npackage: dsk", 2, "Did you mean 'desk'?"),
        ("threadkeep.yaml", "package: email", 1, "Python already has"),
        ("threadkeep.yaml", "package: desk\nnames: desk.names:Shard", 2, "Did you mean 'Shared'?"),
        ("threadkeep.yaml", "package: desk\nnames: desk.nothing:Shared", 2, "No module named"),
        ("threadkeep.yaml", "", 1, "'package' is required"),
        ("desk/agents/a.py", "x = 1\ndef broken(:\n", 2, "syntax"),
        ("desk/agents/a.py", "\n\nimport no_such_module", 3, "No module named"),
        ("desk/agents/a.py", GOOD + GOOD, 6, "Two agents are named 'one'. The other is at desk/agents/a.py:2"),
        ("desk/agents/a.py", GOOD.replace("@agent", "@agent(sets=['custmer'])"), 2, "Did you mean 'customer'?"),
        ("desk/agents/a.py", GOOD.replace("@agent", "@agent(model='big')"), 2, "no model named 'big'"),
        ("desk/agents/a.py", GOOD.replace("@agent", "@agent(exampels=['x'])"), 2, "Did you mean 'examples'?"),
        ("desk/agents/a.py", GOOD.replace("'One.'", "pass"), 2, "needs a docstring"),
        ("desk/names.py", "from threadkeep import Names\nclass Shared(Names):\n    n: int", 2, "needs a default"),
        ("desk/agents/a.md", "Just text", 1, "front matter"),
        ("desk/agents/a.md", "---\ndescription: x\nexample: y\n---\n", 3, "Did you mean 'examples'?"),
        ("desk/agents/a.md", "---\ndescription: x\n---\n\n{{conv.custmer}}", 5, "Did you mean 'customer'?"),
        ("desk/agents/a.md", "---\ndescription: x\ntools: [file]\n---\n", 1, "Did you mean 'files'?"),
    ],
)
def test_a_broken_file(sqlite_project, path, text, line, cause):
    with pytest.raises(ProjectError) as refusal:
        sqlite_project.file(path, text).load()
    assert f"{path}:{line}: " in str(refusal.value)
    assert cause in str(refusal.value)


def test_a_folder_that_is_no_project(tmp_path):
    with pytest.raises(ProjectError, match="threadkeep init"):
        App.load(tmp_path)


def test_a_project_file_as_windows_saves_it(sqlite_project):
    (sqlite_project.root / "threadkeep.yaml").write_bytes(b"\xef\xbb\xbf\r\npackage: desk\r\n\r\nmodels:\r\n")
    assert sqlite_project.load().project.settings.package == "desk"


def test_patterns_select_by_folder_and_name(sqlite_project):
    sqlite_project.file("desk/agents/support/orders.py", GOOD).file("desk/agents/README.md", "Notes")
    catalogue = sqlite_project.file("desk/agents/two.py", GOOD.replace("one", "two")).load().project.catalogue
    assert [catalogue.matching(each) for each in ("support/*", "support/one", "t*")] == [["one"], ["one"], ["two"]]


async def test_check_finds_wrong_names_before_a_run(sqlite_project):
    sqlite_project.agents("""
    @agent(history="caht", secrets=["NO_SUCH_SECRET"], sets=["n"])
    def one(run):
        "One."
        run.conv.customer = run.conv.custmer
    """)
    app = sqlite_project.load()
    found = "\n".join(map(str, await app.check()))
    assert "main.py:13: error: conv.custmer is not declared. Did you mean 'customer'?" in found
    assert "main.py:13: error: Agent 'one' sets conv.customer, but does not list it" in found
    assert "The history 'caht' is not shared with 'chat'" in found
    assert "NO_SUCH_SECRET" in found
    assert [(each.name, each.type, each.set_by) for each in naming_scheme(app.project)][:2] == [
        ("n", "int", ["one"]),
        ("customer", "str | None", []),
    ]
