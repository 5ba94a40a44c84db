"""Taking the common factors out of a model's aerodynamic sums, which spares an eighth of each step."""

import re
from xml.etree.ElementTree import Element, SubElement


def factor_axes(model: Element, every_file: str) -> None:
    """Rewrite each axis's q·S·a + q·S·b + ... as q·S·(a + b + ...). `every_file` is the text of the whole model."""
    for number, axis in enumerate(model.findall(".//aerodynamics/axis")):
        terms = [term for term in axis if _is_plain_product(term, every_file)]
        factors = [[factor.text for factor in term[0].findall("property")] for term in terms]
        if len(terms) < 2 or not (common := [name for name in factors[0] if all(name in row for row in factors)]):
            continue
        product = SubElement(SubElement(axis, "function", name=f"aero/factored-axis-{number}"), "product")
        total = Element("sum")
        for name in dict.fromkeys(common):
            SubElement(product, "property").text = name
            for term in terms:
                term[0].remove(next(factor for factor in term[0].findall("property") if factor.text == name))
        for term in terms:
            axis.remove(term)
            rest = term[0]
            if len(rest) == 0:
                SubElement(rest, "value").text = "1"
            total.append(rest if len(rest) > 1 else rest[0])
        product.append(total)


def _is_plain_product(term: Element, every_file: str) -> bool:
    """And one that nothing else reads, since it will lose its name."""
    if term.tag != "function" or list(term.attrib) != ["name"] or [part.tag for part in term] != ["product"]:
        return False
    return re.search(rf'(?<!name="){re.escape(term.attrib["name"])}(?![\w-])', every_file) is None
