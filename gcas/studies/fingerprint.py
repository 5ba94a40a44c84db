"""Everything that decides a study's results, under names that can be shown when it differs."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from gcas.studies import parts
from gcas.studies.cases import landmark_scenarios
from gcas.studies.inputs import digest, files_by_path, package_digest
from gcas.studies.schema import Study
from gcas.studies.workers import CAUSE_OF_DEATH, Workers

NEVER_FLOWN = frozenset({"title", "runs", "stop", "require", "time_limit_s"})
"""The study's keys that change no row."""
_GCAS, _JSBSIM, _FILES = "the code of gcas", "the version of JSBSim", "the files of "


def flown_keys(study: Study, ignoring: set[str]) -> dict[str, Any]:
    # The order of the sweeps numbers the arms.
    return study.model_dump(mode="json", exclude={*NEVER_FLOWN, *ignoring}) | {"sweeps": list(study.sweeps)}


def fingerprint(study: Study, pool: Workers, ignoring: set[str]) -> dict[str, Any]:
    """The user's parts are tried on the workers, where they will really run."""
    found = flown_keys(study, ignoring) | {_GCAS: package_digest(), _JSBSIM: version("jsbsim")}
    found |= {_FILES + name: digest(files) for name, files in files_by_path(landmark_scenarios(study)).items()}
    own = parts.own_parts(study)
    behaviours = pool.map(partial(parts.behaviour_digest, study), own, len(own), lambda part: CAUSE_OF_DEATH)
    for part, behaviour in zip(own, behaviours, strict=True):
        found[f"the code of the {part.kind} {part.name}"] = parts.code_digest(part)
        found[f"the behaviour of the {part.kind} {part.name}"] = behaviour
    return found


def differences(stored: Mapping[str, Any], now: Mapping[str, Any]) -> list[str]:
    """The names that differ. A study key that an earlier release lacked counts as having its default."""
    with suppress(ValidationError):
        study = Study.model_validate({key: value for key, value in stored.items() if key in Study.model_fields})
        stored = {**stored, **study.model_dump(mode="json", include=set(now))}
    return [name for name in {**now, **stored} if stored.get(name) != now.get(name)]


def is_of_the_release(changed: list[str]) -> bool:
    """Whether another version of gcas or JSBSim explains them all: no key or file of the user's is among them."""

    def is_the_users(name: str) -> bool:
        return not name.startswith("the ") or (name.startswith(_FILES) and Path(name[len(_FILES) :]).is_absolute())

    return bool({_GCAS, _JSBSIM} & set(changed)) and not any(map(is_the_users, changed))
