import importlib
import re
import sys
from pathlib import Path

import pytest

from gcas.core import registry

DOCS = Path(__file__).parents[2] / "docs"
EXAMPLES = {"pilot": "weave:Weave", "trigger": "sink:SinkRate", "recovery": "blended:Blended", "predictor": "arc:Arc"}


@pytest.fixture(scope="session")
def guide_code():
    """The Python blocks of a page of the manual."""
    return lambda page: re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.S)


@pytest.fixture(scope="session")
def examples_folder(tmp_path_factory, guide_code):
    """Each example of a part in the manual, in the file that its first line names."""
    folder = tmp_path_factory.mktemp("examples")
    for code in guide_code("own-parts.md") + guide_code("own-predictor.md"):
        if named := re.match(r"# (\w+\.py)\n", code):
            (folder / named[1]).write_text(code, encoding="utf-8")
    return folder


@pytest.fixture(autouse=True)
def _nothing_registered(monkeypatch):
    monkeypatch.setattr(registry, "registered", {})


@pytest.fixture
def examples(examples_folder, monkeypatch):
    """The manual's class for each kind of part."""
    monkeypatch.syspath_prepend(examples_folder)
    homes = {kind: path.split(":") for kind, path in EXAMPLES.items()}
    yield {kind: getattr(importlib.import_module(module), name) for kind, (module, name) in homes.items()}
    for module, _ in homes.values():
        del sys.modules[module]


@pytest.fixture
def dive(over_flat):
    """A banked dive that would hit flat ground after about 6 s. Keywords are as for `over_flat`."""
    start = {"start__altitude_agl_m": 750, "start__flight_path_deg": -30, "start__bank_deg": 60}
    return lambda **keys: over_flat(**start | {"duration_s": 10, "gcas__predictor": "kinematic"} | keys)
