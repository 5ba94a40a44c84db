"""Taking on a new aircraft in one step."""

import os
from pathlib import Path
from typing import Any

import tomli_w

from gcas.core.errors import InputError
from gcas.core.profile import PROFILE_FILE, load_profile
from gcas.core.settings import same_name
from gcas.core.storage import replacing
from gcas.learning.airframes.checking import check_recovery
from gcas.learning.airframes.proposal import model_named, propose_profile
from gcas.learning.training import train


def adopt_aircraft(
    model: str,
    out: str | os.PathLike[str],
    *,
    max_load_factor_g: float | None = None,
    flights: int = 7500,
    workers: int | None = None,
) -> dict[str, Any]:
    """Propose a profile unless `out` has one, check its recovery and, if that is sound, fit `kinematic` beside it."""
    path, performance = Path(out).absolute() / PROFILE_FILE, None
    if not path.exists():
        proposed, performance = propose_profile(model, max_load_factor_g)
        with replacing(path) as scratch:
            scratch.write_text(tomli_w.dumps(proposed.model_dump(mode="json", exclude_none=True)), encoding="utf-8")
    profile = load_profile(str(path))
    if not same_name(model_named(model), [profile.jsbsim_model]):
        raise InputError(f"{path} is the profile of '{profile.jsbsim_model}', not '{model}'. Choose another --out.")
    if max_load_factor_g not in (None, profile.limits.max_load_factor_g):
        raise InputError(f"{path} exists, with another max_load_factor_g. Edit it there, or choose another --out.")
    check = check_recovery(profile)
    scores = train(str(path), ["kinematic"], flights=flights, workers=workers) if check.passed else {}
    return {
        "profile": str(path),
        "performance": performance and performance._asdict(),
        "check": check._asdict(),
        "kinematic": scores.get("kinematic"),
    }
