"""Compare the attention network, with no, the usual and a longer history, against a plain network with none."""

import argparse
from pathlib import Path

import gcas
from gcas.learning.ablation import LEARNING_RATES, VARIANTS
from gcas.learning.ablation_table import side_by_side
from measured import write_measured

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--variants", default=",".join(VARIANTS))
    parser.add_argument("--flights", type=int, default=15000)
    parser.add_argument("--epochs", type=int, default=37)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--rates", type=float, nargs="+", default=LEARNING_RATES)
    parser.add_argument("--out", type=Path, default=Path("gcas-results/ablations"))
    options = parser.parse_args()
    size = {"flights": options.flights, "epochs": options.epochs, "seeds": options.seeds}
    table = gcas.ablate(options.out, options.variants.split(","), learning_rates=options.rates, workers=1, **size)
    wide, counts = side_by_side(table), table.groupby("condition")["flights"].first()
    write_measured(
        "ablations",
        f"The F-16's RMS error at the lowest point, in metres, after {options.epochs} epochs on {options.flights:,} "
        f"flights, as a mean over {options.seeds} seeds, with {counts.min()} to {counts.max()} test descents in each "
        "condition. A variant is a network and its cycles of history, and in brackets is its difference from the "
        "first, with a paired 95% interval.",
        [list(wide.columns), *wide.to_numpy().tolist()],
    )
