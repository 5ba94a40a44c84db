"""Write the key reference and JSON Schema of scenario files from the tables that validate them."""

import json
from pathlib import Path

from gcas.scenario.reference import json_schema, key_reference
from gcas.scenario.schema import Scenario

DOCS = Path(__file__).parents[1] / "docs"
INTRODUCTION = """# Scenario keys

Written by `python tools/write_reference.py`. Defaults and limits are in the SI unit. A blank default is explained under
Meaning, or in [Scenarios](scenarios.md).

"""

if __name__ == "__main__":
    (DOCS / "keys.md").write_text(INTRODUCTION + key_reference(Scenario), encoding="utf-8")
    (DOCS / "scenario.schema.json").write_text(json.dumps(json_schema(Scenario), indent=1) + "\n", encoding="utf-8")
