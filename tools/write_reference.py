"""Write the key references and JSON Schemas of scenario and study files from the tables that validate them."""

import json
from pathlib import Path

from gcas.scenario.reference import json_schema, key_reference
from gcas.scenario.schema import Scenario
from gcas.studies.schema import Study
from gcas.studies.variation import Variation

DOCS = Path(__file__).parents[1] / "docs"
PAGES = {
    "keys.md": f"""# Scenario keys

Written by `python tools/write_reference.py`. Defaults and limits are in the SI unit. A blank default is explained under
Meaning, or in [Scenarios](scenarios.md).

{key_reference(Scenario)}""",
    "study-keys.md": f"""# Study keys

Every key of a [study file](studies.md). `gcas schema --study` prints the same as a JSON Schema, which is published as
[study.schema.json](study.schema.json), so that an editor can complete and check them.

{key_reference(Study)}
{key_reference(Variation).replace("Top level", "An entry of `[vary]`")}""",
}

if __name__ == "__main__":
    for name, page in PAGES.items():
        (DOCS / name).write_text(page, encoding="utf-8")
    for name, kind in (("scenario", Scenario), ("study", Study)):
        (DOCS / f"{name}.schema.json").write_text(json.dumps(json_schema(kind), indent=1) + "\n", encoding="utf-8")
