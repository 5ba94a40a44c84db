"""The name of an arm, which is that of a predictor or a trigger, and the scenario keys that it stands for."""

from collections.abc import Collection

from gcas.core import registry
from gcas.core.settings import same_name
from gcas.scenario.schema import Scenario

STANDARD_TRIGGER = "recovery"
BASELINES = tuple(name for name in registry.BUILT_IN["trigger"] if name != STANDARD_TRIGGER)


def usual_spelling(name: str) -> str:
    return same_name(name, BASELINES) or registry.canonical_name("predictor", name)


def arm_name(scenario: Scenario, varied: Collection[str] = ()) -> str:
    """A trigger that is among the `varied` keys has a column of its own, and names no arm."""
    trigger: str = scenario.gcas.trigger
    named = trigger != STANDARD_TRIGGER and "gcas.trigger" not in varied
    return trigger if named else usual_spelling(scenario.gcas.predictor)


def names_a_trigger(name: str) -> bool:
    return arm_keys(name)["gcas.trigger"] != STANDARD_TRIGGER


def arm_keys(name: str, trigger: str = STANDARD_TRIGGER, rivals: Collection[str] = ()) -> dict[str, str]:
    """A predictor is flown with the scenario's `trigger`, unless that is a baseline or has an arm among `rivals`."""
    if baseline := same_name(name, BASELINES):  # It predicts nothing, so it is given the cheapest predictor.
        return {"gcas.predictor": "kinematic", "gcas.trigger": baseline}
    if _is_own("trigger", name) and not _is_own("predictor", name):
        return {"gcas.trigger": name}
    replaced = same_name(trigger, BASELINES) or trigger in rivals
    return {"gcas.predictor": name, "gcas.trigger": STANDARD_TRIGGER if replaced else trigger}


def _is_own(kind: registry.PartKind, name: str) -> bool:
    if name in registry.BUILT_IN["predictor"]:
        return False
    return registry.is_registered(kind, name) or name in registry.installed(kind)
