"""`gcas aircraft`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from gcas.cli.terminal import AsJson, announcing_compilation, plain, print_json


def aircraft(
    model: Annotated[str, typer.Argument(help="One of JSBSim's aircraft, or a model's folder or main XML file.")],
    out: Annotated[Path, typer.Option(help="The folder for the profile and its predictors.")],
    max_g: Annotated[float | None, typer.Option(help="The structural limit. By default, that of its class.")] = None,
    flights: Annotated[int, typer.Option(help="Recoveries to fit `kinematic` to.")] = 7500,
    workers: Annotated[int | None, typer.Option(min=1, max=1024, help="By default, one for each core.")] = None,
    as_json: AsJson = False,
) -> None:
    """Measure a JSBSim model, propose a profile, check its recovery and fit `kinematic`.

    A profile already in the folder is kept, so edit it and run this again.
    """
    from gcas.learning.airframes.adoption import adopt_aircraft

    with announcing_compilation():
        found = adopt_aircraft(model, out, max_load_factor_g=max_g, flights=flights, workers=workers)
    if as_json:
        print_json(found)
        return
    if measured := found["performance"]:
        print(
            "It stalls at {stall_kcas:.0f} KCAS and {stall_alpha_deg:.0f}° of alpha, reaches {top_kcas:.0f} KCAS "
            "and sustains a climb of {climb_deg:.0f}°.".format_map(measured)
        )
    print(plain(f"{'Wrote' if measured else 'Kept'} {found['profile']}. Check its limits against the real aircraft's."))
    print(
        "In {flights} recoveries it reached {peak_load_factor_g:.1f} g and {peak_alpha_deg:.1f}° of alpha: "
        "{overstressed} overstressed, {stalled} stalled, {still_diving} were still diving, "
        "{diverged} diverged.".format_map(found["check"])
    )
    branching = "copying its state" if found["branches_truly"] else "replaying it from the start, which is slower"
    print(f"It steps at {found['step_rate_hz']} Hz, and a flight is branched by {branching}.")
    if not found["kinematic"]:
        print(*found["changes_needed"], "Nothing was fitted. Edit the profile, and run this again.", sep="\n")
        return
    if (calm := found["kinematic"]["calm"])["flights"]:
        print(f"`kinematic` finds the lowest point to {calm['lowest_rms_m']:.0f} m RMS in calm air.")
    print(plain(f"Next: gcas train --aircraft {shlex.quote(str(out))}"))
