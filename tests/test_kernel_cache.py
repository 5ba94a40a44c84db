import subprocess
import sys

PROGRAM = """
import sys
import numpy as np
from gcas.core.compiled import kernel

@kernel
def ends(values):
    return values[0] + values[-1]

print(ends(np.array([1.0, 3.0, 2.0])), "numba.np.arraymath" in sys.modules)
"""


def test_a_cached_kernel_gives_the_same_answer_without_the_compilers_imports(tmp_path):
    (program := tmp_path / "program.py").write_text(PROGRAM)
    printed = [subprocess.check_output([sys.executable, program], text=True).split() for _ in range(2)]
    assert printed == [["3.0", "True"], ["3.0", "False"]]
