"""Write the references of keys, commands and the API, and the JSON Schemas, from the code."""

import json
import pkgutil
from pathlib import Path

import typer

from gcas.cli.app import app
from gcas.scenario.reference import json_schema, key_reference
from gcas.scenario.schema import Scenario
from gcas.studies.schema import Study
from gcas.studies.variation import Variation

DOCS = Path(__file__).parents[1] / "docs"
API = {
    "Flying": "load_scenario Scenario simulate Simulation Result load_recording UnprotectedFlight InputError",
    "Studies": "load_study run_study load_study_result StudyReport case_scenarios",
    "Comparisons": "compare compare_study load_comparison ComparisonReport recovery_chart RecoveryChart",
    "Rare failures": "estimate_rare_failures load_rare_result RareReport",
    "Parts of your own": "Pilot Predictor Trigger RecoveryLaw StandardRecovery",
    "Naming a part": "register_pilot register_predictor register_trigger register_recovery",
    "What parts are given and return": "Profile State Controls Situation WayOut Prediction Corridor Verdict Guidance",
    "Training": "train train_again calibrate recovery_examples RecoveryExamples ablate",
    "Recorded flights": "tracks.read_track tracks.clean_track tracks.CleanTrack replay forecast load_forecaster",
    "Agents": "gym.FlightEnvironment",
}


def api_section(title, names):
    """The table is what a repository page shows, since only MkDocs expands the lines that follow it."""
    names = [f"gcas.{name}" for name in names.split()]
    rows = "".join(f"| `{name}` | {pkgutil.resolve_name(name).__doc__.splitlines()[0]} |\n" for name in names)
    return f"## {title}\n\n| Name | In brief |\n|---|---|\n{rows}\n" + "".join(f"::: {name}\n" for name in names)


def command_sections(command, name="gcas"):
    if subcommands := getattr(command, "commands", None):
        for word, subcommand in subcommands.items():
            yield from command_sections(subcommand, f"{name} {word}")
        return
    records = [parameter.get_help_record(typer.Context(command)) for parameter in command.params]
    items = "".join(f"- `{usage}`: {' '.join(meaning.split())}\n" for usage, meaning in records)
    yield f"## `{name}`\n\n{command.help}\n\n{items}"


COMMANDS = "\n".join(command_sections(typer.main.get_command(app)))
API_SECTIONS = "\n".join(api_section(title, names) for title, names in API.items())
PAGES = {
    "api.md": f"""# Python API

`import gcas` gives every name on this page, except those of `gcas.tracks` and `gcas.gym`, which are imported by name.
`gcas.__version__` is the release. The [built manual](contributing.md#the-manual) gives each name's parameters, units
and results, and so does `help(gcas.simulate)` in Python. The page is written by `python tools/write_reference.py`.

{API_SECTIONS}""",
    "commands.md": f"""# Commands

Written by `python tools/write_reference.py`. Each command's `--help` prints the same.

| Exit status | Meaning |
|---|---|
| 0 | The job ran. An impact is a result, not an error |
| 1 | The job failed for a reason other than its input |
| 2 | The input was bad. One message names the file, the key and the cure |
| 3 | A study failed one of its own [requirements](../studies.md#requirements) |

{COMMANDS}""",
    "keys.md": f"""# Scenario keys

Every key of a [scenario file](../scenarios.md), written by `python tools/write_reference.py`. `gcas schema` prints the
same as a [JSON Schema](../scenario.schema.json). Defaults and limits are in the SI unit. A blank default is explained
under Meaning, or among the [manoeuvres](flights.md#manoeuvres). Names may be in any case, with or without hyphens, as
in `F-16`. A file is UTF-8, and at most 1 MB.

{key_reference(Scenario)}""",
    "study-keys.md": f"""# Study keys

Every key of a [study file](../studies.md), written by `python tools/write_reference.py`. `gcas schema --study` prints
the same as a [JSON Schema](../study.schema.json), so that an editor can complete and check them.

{key_reference(Study)}
{key_reference(Variation).replace("Top level", "An entry of `[vary]`")}""",
}

if __name__ == "__main__":
    for name, page in PAGES.items():
        (DOCS / "reference" / name).write_text(page, encoding="utf-8")
    for name, kind in (("scenario", Scenario), ("study", Study)):
        (DOCS / f"{name}.schema.json").write_text(json.dumps(json_schema(kind), indent=1) + "\n", encoding="utf-8")
