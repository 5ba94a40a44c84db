"""Repeat a paper's experiment, and write its table to docs/measured."""

import argparse

import numpy as np

from gcas.papers.c_cla import reproduce_c_cla
from gcas.papers.protocol import PROTOCOLS
from gcas.papers.sine_ssa_bp import reproduce_sine_ssa_bp
from gcas.reporting.forecast.papers import claimed_errors
from gcas.tracks import clean_track, read_track
from measured import write_measured


def error_table(summary):
    rows, cases = {}, {}
    for result in summary["results"]:
        errors = claimed_errors(summary, result)
        spread = f" ({errors.min():.3g} to {errors.max():.3g})" if len(errors) > 1 else ""
        rows.setdefault((result["protocol"], f"`{result['method']}`"), []).append(f"{np.median(errors):.3g}{spread}")
        cases[result["case"].capitalize()] = None
    return [["Protocol", "Method", *cases], *([*names, *cells] for names, cells in rows.items())]


def c_cla(options):
    summary = reproduce_c_cla(options.seeds, options.epochs, options.tune, 1, options.protocols).summary
    method = (
        f"The C-CLA paper's experiment, as RMSE over x, y and z, after {options.epochs} epochs and {options.tune} "
        f"trials of CPO for each curve. Seeds for each network: {options.seeds}."
    )
    mae = {(r["case"], r["protocol"], r["method"]): np.median(np.mean(r["mae"], axis=1)) for r in summary["results"]}
    chosen = [["Search", "Units", "Learning rate", "MAE of `c-cla` ÷ that of `lstm`"]]
    for search, found in summary["tuned"].items():
        ratio = mae[*search.split(", "), "c-cla"] / mae[*search.split(", "), "lstm"]
        chosen.append([search.capitalize(), found["units"], found["learning_rate"], f"{ratio:.2f}"])
    return method, [error_table(summary), chosen]


def sine_ssa_bp(options):
    tracks = [None, *(clean_track(read_track(path)) for path in options.tracks)]
    method = (
        f"The Sine-SSA-BP paper's experiment, as altitude RMSE in metres: the median and range of {options.seeds} "
        "seeds. The first table is of a simulated F-16 flight, and any other is of a track that the command names."
    )
    return method, [error_table(reproduce_sine_ssa_bp(track, options.seeds).summary) for track in tracks]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    papers = parser.add_subparsers(dest="paper", required=True)
    deep, shallow = papers.add_parser("c-cla"), papers.add_parser("sine-ssa-bp")
    deep.add_argument("--seeds", type=int, default=3)
    deep.add_argument("--epochs", type=int, default=100)
    deep.add_argument("--tune", type=int, default=40)
    deep.add_argument("--protocols", nargs="+", choices=PROTOCOLS, default=PROTOCOLS)
    shallow.add_argument("--seeds", type=int, default=5)
    shallow.add_argument("tracks", nargs="*", help="whole recorded flights")
    options = parser.parse_args()
    method, tables = (c_cla if options.paper == "c-cla" else sine_ssa_bp)(options)
    write_measured(f"paper-{options.paper}", method, *tables)
