"""Where the data that ships with gcas lives."""

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent
# A wheel carries the data inside the package; a checkout keeps it alongside.
_ROOT = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent

SCENARIOS = _ROOT / "scenarios"
STUDIES = SCENARIOS / "studies"
TERRAIN = _ROOT / "terrain"
AIRCRAFT = _ROOT / "aircraft"


def names(folder: Path) -> list[str]:
    """The bundled TOML files of one folder, by the names that commands accept."""
    return sorted(path.stem for path in folder.glob("*.toml"))
