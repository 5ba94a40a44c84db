"""Writing a measurement to docs/measured, with the command that made it and what that cost."""

import shlex
import sys
import time
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "docs" / "measured"


def write_measured(topic, method, *tables, timed=True):
    """Each table is a list of rows, of which the first is its header. Work done in other processes is not `timed`."""
    # The folders of a command's files are particular to one machine.
    command = shlex.join(["python", f"tools/{Path(sys.argv[0]).name}", *(Path(word).name for word in sys.argv[1:])])
    cost = f", in {time.process_time() / 60:.1f} core-minutes" if timed else ""
    blocks = [f"{method}\nWritten by `{command}`{cost}."]
    for header, *rows in tables:
        blocks.append("\n".join(f"| {' | '.join(map(str, row))} |" for row in [header, ["---"] * len(header), *rows]))
    text = "\n\n".join(blocks) + "\n"
    print(text)
    FOLDER.mkdir(exist_ok=True)
    (FOLDER / f"{topic}.md").write_text(text, encoding="utf-8")
