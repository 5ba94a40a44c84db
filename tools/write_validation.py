"""Assemble docs/validation.md from tools/validation_outline.md and the tables that the tools wrote to docs/measured.

A section of the outline that holds a `{{topic}}` is left out until that topic has been measured.
"""

import re
import sys
from pathlib import Path

OUTLINE = Path(__file__).with_name("validation_outline.md")
DOCS = Path(__file__).parents[1] / "docs"
_PLACE = re.compile(r"\{\{([\w-]+)\}\}")


def validation_page(folder=DOCS / "measured"):
    outline = OUTLINE.read_text(encoding="utf-8")
    measured = {path.stem: path.read_text(encoding="utf-8").strip() for path in folder.glob("*.md")}
    if homeless := sorted(set(measured) - set(_PLACE.findall(outline))):
        sys.exit(f"tools/{OUTLINE.name} has no place for: {', '.join(homeless)}")
    sections = re.split(r"^(?=#+ )", outline, flags=re.MULTILINE)
    kept = "".join(section for section in sections if set(_PLACE.findall(section)) <= set(measured))
    return _PLACE.sub(lambda place: measured[place[1]], kept).rstrip() + "\n"


if __name__ == "__main__":
    (DOCS / "validation.md").write_text(validation_page(), encoding="utf-8")
