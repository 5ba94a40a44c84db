"""`gcas list`, `gcas new` and `gcas schema`: what is bundled, and how to start a file of your own."""

from importlib.resources import files
from pathlib import Path
from typing import Annotated

import typer

from gcas.cli.terminal import AsJson, plain, print_json
from gcas.core import bundled
from gcas.core.errors import InputError


def list_bundled(as_json: AsJson = False) -> None:
    """List the bundled scenarios, studies, terrain and aircraft, and the parts that a scenario can name."""
    from gcas.core import registry
    from gcas.core.profile import bundled_aircraft, load_profile
    from gcas.core.settings import read_toml
    from gcas.scenario.terrain import BUNDLED_TERRAIN
    from gcas.system.prediction.catalogue import describe_predictors

    def titles(folder: Path) -> dict[str, str]:
        return {name: read_toml(folder / f"{name}.toml").get("title", "") for name in bundled.names(folder)}

    def parts(kind: registry.PartKind) -> dict[str, str]:
        installed = {name: f"Installed: {path}" for name, path in registry.installed(kind).items()}
        return dict.fromkeys(registry.BUILT_IN[kind], "") | installed

    catalogue = {
        "scenarios": titles(bundled.SCENARIOS),
        "studies": titles(bundled.STUDIES),
        "terrain": BUNDLED_TERRAIN,
        "aircraft": {name: load_profile(name).title for name in bundled_aircraft()},
        "predictors": describe_predictors(),
        "triggers": parts("trigger"),
        "recoveries": parts("recovery"),
        "pilots": parts("pilot"),
    }
    if as_json:
        print_json(catalogue)
        return
    width = max(len(name) for entries in catalogue.values() for name in entries)
    for kind, entries in catalogue.items():
        print(
            kind.capitalize(),
            *(plain(f"  {name:{width}}  {about}").rstrip() for name, about in entries.items()),
            "",
            sep="\n",
        )


def new(path: Annotated[Path, typer.Argument(help="The file to write.")] = Path("scenario.toml")) -> None:
    """Write a commented starter scenario."""
    try:
        with path.open("xb") as file:
            file.write(files("gcas.scenario").joinpath("starter.toml").read_bytes())
    except (FileExistsError, FileNotFoundError) as error:
        raise InputError(f"{path}: {error.strerror}. Choose a new file in an existing folder.") from error
    print(plain(f"Wrote {path}. Fly it with: gcas run {path}"))


def schema(study: Annotated[bool, typer.Option("--study", help="That of study files instead.")] = False) -> None:
    """Print the JSON Schema of scenario files, for editors."""
    from gcas.scenario.reference import json_schema
    from gcas.scenario.schema import Scenario
    from gcas.studies.schema import Study

    print_json(json_schema(Study if study else Scenario))
