"""The user's own parts in a study: where they come from, and a fingerprint of what they do."""

import ast
import hashlib
import inspect
import math
import sys
import textwrap
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

import numpy as np

from gcas.core import registry
from gcas.core.registry import PartName
from gcas.core.state import cycle_at
from gcas.core.units import MPS_PER_KT
from gcas.scenario.files import load_scenario
from gcas.scenario.schema import Scenario
from gcas.simulation.loop import ClosedLoop
from gcas.studies.accuracy import prediction_errors
from gcas.studies.cases import landmark_scenarios
from gcas.studies.rows import describe_failure
from gcas.studies.schema import Study
from gcas.studies.summary_types import PartSource
from gcas.studies.time_limit import within_limit

_OWN_FLIGHT_S, _DIVE_S, _DIVE_IMPACT_S = 30.0, 10.0, 7.0
_DIVES = ({"flight_path_deg": -30, "bank_deg": 0}, {"flight_path_deg": -10, "bank_deg": 50})
_OBSERVED = (
    "altitude_msl_m", "north_mps", "east_mps", "pitch_stick", "roll_stick", "throttle", "flyup_active", "warning",
    "time_to_flyup_s", "predicted_clearance_m", "buffer_m",
)  # fmt: skip
_DECIMALS = 3


def own_parts(study: Study) -> list[PartName]:
    return sorted({part for scenario in landmark_scenarios(study) for part in scenario.own_parts})


def part_sources(parts: Iterable[PartName]) -> list[PartSource]:
    return [
        PartSource(kind=part.kind, name=part.name, source=_import_path(registry.find(*part)))
        if registry.is_registered(*part)
        else PartSource(kind=part.kind, name=part.name, installed=True)
        for part in sorted(set(parts))
    ]


def code_digest(part: PartName) -> str | None:
    """Of the class or function alone, less its comments and layout. None where Python keeps no source."""
    factory = registry.find(*part)
    try:
        tree = ast.parse(textwrap.dedent(inspect.getsource(getattr(factory, "func", factory))))
    except (TypeError, OSError, SyntaxError):
        return None
    # A lambda's source is its whole line, which may hold anything else.
    return None if getattr(factory, "__name__", "") == "<lambda>" else _digest(ast.unparse(tree).encode())


def behaviour_digest(study: Study, part: PartName) -> str:
    """Of a few short flights with the part, which show a change to its helpers or data that its source does not."""
    scenario = next(scenario for scenario in landmark_scenarios(study) if part in scenario.own_parts)
    seen = []
    for changes, duration_s in _probes(scenario, part):
        try:
            seen.append(within_limit(study, scenario, partial(_observe, changes, duration_s)))
        except (Exception, SystemExit) as error:
            describe_failure(error)
            seen.append(type(error).__name__.encode())
            if isinstance(error, TimeoutError):
                break
    return _digest(b"".join(seen))


def _probes(scenario: Scenario, part: PartName) -> Iterator[tuple[dict[str, object], float]]:
    """The study's own flight, and then dives at level ground, in which the part is sure to act."""
    yield {}, _OWN_FLIGHT_S
    for dive in _DIVES:
        sink_mps = scenario.start.airspeed_kcas * MPS_PER_KT * math.sin(math.radians(-dive["flight_path_deg"]))
        start = {"latitude_deg": 0, "longitude_deg": 0, "airspeed_kcas": scenario.start.airspeed_kcas} | dive
        yield (
            {
                "duration_s": max(scenario.duration_s, _DIVE_S),
                "terrain": {"source": "flat"},
                "map": {},
                "start": start | {"altitude_agl_m": sink_mps * _DIVE_IMPACT_S},
                "pilot": [{"fly": part.name if part.kind == "pilot" else "hold"}],
            },
            _DIVE_S,
        )


def _observe(changes: dict[str, object], duration_s: float, scenario: Scenario) -> bytes:
    simulation = ClosedLoop(load_scenario(scenario, changes))
    for _ in range(cycle_at(duration_s)):
        if not simulation.finished:
            simulation.step()
    result = simulation.result()
    errors_m = np.array(list(prediction_errors(result).values()), float)
    values = np.concatenate([errors_m, *(result.columns[name] for name in _OBSERVED)])
    return repr((values.round(_DECIMALS) + 0.0).tolist()).encode()


def _import_path(factory: registry.Factory) -> str | None:
    module, name = inspect.getmodule(factory), getattr(factory, "__name__", "")
    file = getattr(module, "__file__", None)
    if not (module and file) or module is sys.modules["__main__"] or getattr(module, name, None) is not factory:
        return None
    depth = module.__name__.count(".") + (Path(file).stem == "__init__")
    return f"{Path(file).absolute().parents[depth] / module.__name__}:{name}"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
