"""Draw docs/images/overview.png, the picture that `gcas run loop` makes."""

from pathlib import Path

import gcas
from gcas.reporting.style import save_figure

if __name__ == "__main__":
    save_figure(gcas.simulate("loop").plot(), Path(__file__).parents[1] / "docs" / "images" / "overview.png")
