import re
import shlex
from pathlib import Path

from typer.testing import CliRunner

from gcas.cli.app import app
from gcas.core import registry

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def test_the_tutorial_runs_from_top_to_bottom(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # Entered here so that the tutorial's own entry is taken out again afterwards.
    monkeypatch.setitem(registry.registered, registry.PartName("predictor", "arc"), None)
    names = {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", TUTORIAL.read_text(encoding="utf-8"), re.DOTALL):
        if language == "python":
            exec(code, names)
        else:
            assert CliRunner().invoke(app, shlex.split(code)[1:], catch_exceptions=False).exit_code == 0
    assert set(names["windy"].runs["outcome"]) == {"no_impact"}
    assert {path.parent.name for path in tmp_path.glob("*/report.html")} == {"first", "arc", "windy"}
