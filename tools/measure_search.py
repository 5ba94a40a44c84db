"""Run the search for rare failures against the default system."""

import argparse
import tempfile

import gcas
from measured import write_measured

SEARCHES = {"random_stick": {"terrain.scale": 2.5, "duration_s": 30}, "real_world": {"duration_s": 30}}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", default=list(SEARCHES))
    parser.add_argument("--samples", type=int, default=100)
    options, rows = parser.parse_args(), [["Study", "Settings", "Runs", "Failures found"]]
    for name in options.studies:
        study = gcas.load_study(name, SEARCHES[name] | {"seed": 19700, "rare.samples": options.samples})
        with tempfile.TemporaryDirectory() as folder:
            (found,) = gcas.estimate_rare_failures(study, folder, workers=0).summary["results"]
        settings = ", ".join(f"`{key}` {value}" for key, value in SEARCHES[name].items())
        rows.append([f"`{name}`", settings, f"{found['runs']:,}", len(found["failures"])])
    method = (
        f"The search for a loss or an induced impact of the F-16, with {options.samples} samples a level. A search "
        "this small is weak evidence."
    )
    write_measured("search-defaults", method, rows)
