"""Taking on a new aircraft in one step."""

import os
from pathlib import Path
from typing import Any

import tomli_w

from gcas.core.errors import InputError
from gcas.core.profile import PROFILE_FILE, Profile, load_profile
from gcas.core.settings import same_name
from gcas.core.storage import replacing
from gcas.learning.airframes.checking import check_recovery, ease_recovery
from gcas.learning.airframes.fidelity import untrue_short_cuts
from gcas.learning.airframes.proposal import model_named, propose_profile
from gcas.learning.training import train

_UNSOUND = "The recovery is not sound. Lower load_factor_g, full_load_factor_g, max_alpha_deg or the gains."


def adopt_aircraft(
    model: str,
    out: str | os.PathLike[str],
    *,
    max_load_factor_g: float | None = None,
    flights: int = 7500,
    workers: int | None = None,
) -> dict[str, Any]:
    """Propose a profile unless `out` has one, check it and, if it is sound, fit `kinematic` beside it."""
    path, performance, changes = Path(out).absolute() / PROFILE_FILE, None, []
    if path.exists():
        profile = _kept(path, model, max_load_factor_g)
        check, changes = check_recovery(profile), untrue_short_cuts(profile)
    else:
        profile, performance = propose_profile(model, max_load_factor_g)
        profile, check = ease_recovery(profile)
        with replacing(path) as scratch:
            scratch.write_text(tomli_w.dumps(profile.model_dump(mode="json", exclude_none=True)), encoding="utf-8")
    scores = train(str(path), ["kinematic"], flights=flights, workers=workers) if check.passed and not changes else {}
    return {
        "profile": str(path),
        "performance": performance and performance._asdict(),
        "step_rate_hz": profile.step_rate_hz,
        "branches_truly": profile.branches_truly,
        "check": check._asdict(),
        "changes_needed": changes + ([] if check.passed else [_UNSOUND]),
        "kinematic": scores.get("kinematic"),
    }


def _kept(path: Path, model: str, max_load_factor_g: float | None) -> Profile:
    profile = load_profile(str(path))
    if not same_name(model_named(model), [profile.jsbsim_model]):
        raise InputError(f"{path} is the profile of '{profile.jsbsim_model}', not '{model}'. Choose another --out.")
    if max_load_factor_g not in (None, profile.limits.max_load_factor_g):
        raise InputError(f"{path} exists, with another max_load_factor_g. Edit it there, or choose another --out.")
    return profile
