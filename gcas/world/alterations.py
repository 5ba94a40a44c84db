"""Changing a JSBSim model as it is loaded: to correct it, or to let the true aircraft differ from it."""

from copy import deepcopy
from xml.etree.ElementTree import Element, SubElement

from gcas.core.errors import InputError
from gcas.core.profile import Correction

AXIS_SCALES = {"LIFT": "gcas/lift-scale", "DRAG": "gcas/drag-scale"}
EXTRA_THRUST_SHARE = "gcas/extra-thrust-share"


def correct(model: Element, correction: Correction) -> None:
    components = [element for element in model.iter() if element.get("name") == correction.component]
    wrong = [
        part for component in components for part in component.iter() if (part.text or "").strip() == correction.was
    ]
    if not wrong:
        raise InputError(f"corrections: the model has no '{correction.was}' in a part named '{correction.component}'.")
    for part in wrong:
        part.text = correction.becomes


def make_adjustable(model: Element) -> None:
    """Add a scale to lift and to drag, a force along the thrust, and a last point mass at the centre of gravity."""
    centre = model.find(".//mass_balance/location")
    axes = {name: model.find(f".//aerodynamics/axis[@name='{name}']") for name in AXIS_SCALES}
    if centre is None or None in axes.values():
        raise InputError("Training, mismatch and thrust_loss need a model with a mass_balance and LIFT and DRAG axes.")
    reactions = model.find("external_reactions")
    reactions = SubElement(model, "external_reactions") if reactions is None else reactions
    for name, value in (*((scale, "1") for scale in AXIS_SCALES.values()), (EXTRA_THRUST_SHARE, "0")):
        reactions.insert(0, declared := Element("property", value=value))
        declared.text = name
    for name, scale in AXIS_SCALES.items():
        for term in model.findall(f".//aerodynamics/axis[@name='{name}']/function"):
            product = _product(scale)
            product.extend(term)
            term[:] = [product]

    force = SubElement(reactions, "force", name="gcas-extra-thrust", frame="BODY")
    SubElement(force, "function").append(_product(EXTRA_THRUST_SHARE, "forces/fbx-prop-lbs"))
    force.append(deepcopy(centre))
    direction = SubElement(force, "direction")
    for axis, value in zip("xyz", "100", strict=True):
        SubElement(direction, axis).text = value

    ballast = SubElement(model.findall(".//mass_balance")[-1], "pointmass", name="gcas-ballast")
    SubElement(ballast, "weight", unit="LBS").text = "0"
    ballast.append(deepcopy(centre))


def _product(*properties: str) -> Element:
    product = Element("product")
    for name in properties:
        SubElement(product, "property").text = name
    return product
