import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gcas


def test_a_cached_kernel_follows_a_change_in_a_module_that_it_imports(tmp_path):
    package = shutil.copytree(Path(gcas.__file__).parent, tmp_path / "gcas", ignore=shutil.ignore_patterns("*.nb?"))

    def speed_mps():
        code = "from gcas.core.atmosphere import true_airspeed_mps; print(true_airspeed_mps(100.0, 0.0, 0.0))"
        return float(subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path))

    assert speed_mps() == pytest.approx(100 * 1852 / 3600)
    with (package / "core" / "units.py").open("a") as units:
        units.write("MPS_PER_KT = 1.0\n")
    assert speed_mps() == pytest.approx(100)
