import re
import runpy
import shlex
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

import gcas
from gcas.cli.app import app

ROOT = Path(__file__).parents[1]
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", ROOT / "terrain/README.md", *sorted(DOCS.rglob("*.md"))]
FENCED = re.compile(r"^```(\w+)\n(.*?)^```", re.DOTALL | re.MULTILINE)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())


def read(page):
    return page.read_text(encoding="utf-8")


def blocks(page, language):
    return [code for kind, code in FENCED.findall(read(page)) if kind == language]


def gcas_commands(script):
    """The words after `gcas` in each line of a shell script that runs it."""
    found = re.findall(r"(?:^|/bin/)gcas ([^>&\n]*)", script.replace("\\\n", " "), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in found]


def parse(words, whole):
    """A command in a sentence need not be whole: it may leave out an argument, or write SECONDS for a number."""
    command = typer.main.get_command(app)
    while words and hasattr(command, "commands"):
        command, words = command.commands[words[0]], words[1:]
    options = {option for parameter in command.params for option in parameter.opts} | {"--help"}
    assert {word for word in words if word.startswith("--")} <= options
    if whole:
        command.make_context("gcas", [word for word in words if word != "--json"])  # That would take over stdout.


def anchors(page):
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", read(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@each_page
def test_every_command_parses(page):
    for words in gcas_commands("\n".join(blocks(page, "sh"))):
        parse(words, whole=True)
    if page.name != "CHANGELOG.md":  # It names options that are gone.
        for mention in re.findall(r"`(gcas [^`]*)`", FENCED.sub("", read(page))):
            parse(gcas_commands(mention.replace("\n", " "))[0], whole=False)


@each_page
def test_every_link_resolves(page):
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", FENCED.sub("", read(page))):
        linked = page.parent / path if path else page
        assert linked.is_file(), path
        assert not anchor or anchor in anchors(linked), f"{path}#{anchor}"


def test_the_tutorial_runs_from_top_to_bottom(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in FENCED.findall(read(DOCS / "tutorial.md")):
        if language == "python":
            exec(code, names)
        for words in gcas_commands(code) if language == "sh" else ():
            assert CliRunner().invoke(app, words, catch_exceptions=False).exit_code == 0
    assert set(names["windy"].runs["outcome"]) == {"no_impact"}
    assert gcas.load_recording("unprotected").summary["outcome"] == "impact"
    assert {path.parent.name for path in tmp_path.glob("*/report.html")} == {"first", "unprotected", "ridge", "windy"}


def test_the_example_files_load(tmp_path):
    (tmp_path / "scenario.toml").write_text("\n".join(blocks(DOCS / "scenarios.md", "toml")), encoding="utf-8")
    (tmp_path / "study.toml").write_text(blocks(DOCS / "studies.md", "toml")[0], encoding="utf-8")
    assert len(gcas.load_scenario(tmp_path / "scenario.toml").faults) == 1
    assert gcas.load_study(tmp_path / "study.toml").require.protection == 0.99


def test_the_api_reference_has_every_public_name():
    assert set(gcas.__all__) <= set(re.findall(r"^::: gcas\.(\w+)$", read(DOCS / "reference/api.md"), re.MULTILINE))


def test_the_validation_page_holds_what_was_measured(tmp_path):
    validation_page = runpy.run_path(ROOT / "tools/write_validation.py")["validation_page"]
    assert read(DOCS / "validation.md") == validation_page(), "Run python tools/write_validation.py"
    (tmp_path / "speed.md").write_text("Fast.", encoding="utf-8")
    assert "### The closed loop\n\nFast.\n" in validation_page(tmp_path)
    assert "### Missions" not in validation_page(tmp_path)
    (tmp_path / "stray.md").touch()
    with pytest.raises(SystemExit, match="no place for: stray"):
        validation_page(tmp_path)
