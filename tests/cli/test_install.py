"""gcas as it is installed. `.ci/run` also flies a read-only install, and one of the lowest versions."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gcas

PACKAGE = Path(gcas.__file__).parent


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    package = shutil.copytree(PACKAGE, tmp_path / "gcas", ignore=shutil.ignore_patterns("__pycache__"))
    # Permissions do not stop root, but a file in a folder's place does.
    for blocked in (tmp_path / "home", *(module.with_name("__pycache__") for module in package.rglob("*.py"))):
        blocked.touch()
    code = "from gcas.core.atmosphere import true_airspeed_mps; print(true_airspeed_mps(100.0, 0.0, 0.0))"
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env={"HOME": str(tmp_path / "home")})
    assert float(printed) == pytest.approx(100 * 1852 / 3600)


def test_nothing_tells_a_user_to_install_the_unrelated_package_named_gcas():
    root = Path(__file__).parents[2]
    texts = [root / "README.md", *(root / "docs").rglob("*.md"), *PACKAGE.rglob("*.py")]
    assert not [path for path in texts if re.search(r"pip install\W+gcas\b(?![/-])", path.read_text(encoding="utf-8"))]
