"""Reading a JSBSim model's files into one tree that has no sockets and no log files, and writing that for JSBSim."""

from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import jsbsim

from gcas.core.errors import InputError, suggest
from gcas.core.settings import same_name

MAIN = "model"
"""The name of the main file as it is written."""
_ENGINE_FOLDERS = ("Engines", "engines", "Engine", "engine")
_FOLDERS = {"system": ("", "Systems", "systems"), "engine": _ENGINE_FOLDERS, "thruster": _ENGINE_FOLDERS}
_SHARED_FOLDER = {"system": "systems", "engine": "engine", "thruster": "engine"}
_PROSE = ("fileheader", "description", "documentation")


def main_file(model: str) -> Path:
    """The file of an absolute path, or of one of JSBSim's names."""
    if Path(model).is_absolute():
        if not Path(model).is_file():
            raise InputError(f"jsbsim_model: there is no file {model}.")
        return Path(model)
    folder = Path(jsbsim.get_default_root_dir()) / "aircraft"
    if (folder / model / f"{model}.xml").is_file():
        return folder / model / f"{model}.xml"
    names = [path.name for path in folder.iterdir() if path.is_dir()]
    if not (name := same_name(model, names)) or name == model:
        raise InputError(f"JSBSim has no aircraft named '{model}'. {suggest(model, names)}")
    return main_file(name)


def read_model(main: Path, omit: tuple[str, ...]) -> tuple[Element, list[Path]]:
    """The model, with each included file as the last child of the element that names it; and the files read."""
    files: list[Path] = []

    def read(path: Path, within: tuple[Path, ...]) -> Element:
        if path in within:
            raise InputError(f"gcas cannot load {main}: {path} includes itself.")
        files.append(path)
        try:
            root = ElementTree.parse(path).getroot()
        except (ElementTree.ParseError, OSError, ValueError, LookupError) as error:
            raise InputError(f"JSBSim cannot load {path}: it is not readable XML ({error}).") from error
        for parent in root.iter():
            parent[:] = [child for child in parent if _is_kept(child, parent is root, omit)]
        for element in [each for each in root.iter() if each.get("file")]:
            element.append(read(_included(main, element, path), (*within, path)))
        return root

    model = read(main, ())
    if model.tag != "fdm_config" or model.find("child") is not None:
        raise InputError(f"gcas cannot load {main}: it must be one aircraft's <fdm_config>, with no <child>.")
    return model, files


def _is_kept(element: Element, at_top: bool, omit: tuple[str, ...]) -> bool:
    if element.tag in ("input", "output"):
        # Inside a component, and with nothing but a property's name, these two are wiring.
        return not (at_top or element.attrib or len(element))
    return element.tag not in _PROSE and element.get("name", element.get("file")) not in omit


def _included(main: Path, element: Element, named_in: Path) -> Path:
    """Where JSBSim would look: in the model's folder, and then in a tree like its own, or in its own."""
    name = element.attrib["file"]
    folders = [main.parent / folder for folder in _FOLDERS.get(element.tag, ("",))]
    if shared := _SHARED_FOLDER.get(element.tag):
        folders += [main.parent.parent.parent / shared, Path(jsbsim.get_default_root_dir()) / shared]
    for folder in folders:
        if (path := folder / (name if name.endswith(".xml") else f"{name}.xml")).is_file():
            return path.resolve()
    places = ", ".join(str(folder) for folder in dict.fromkeys(folders) if folder.is_dir())
    raise InputError(f"JSBSim cannot load {named_in}: its <{element.tag}> file '{name}' is in none of {places}.")


def written_files(model: Element) -> dict[str, bytes]:
    """The content of each file of a model, by name. They refer only to one another. This takes the tree apart."""
    roots = {MAIN: model}
    for element in [each for each in model.iter() if each.get("file")]:
        del element.attrib["file"]
        # An engine may stand in place of its file. A section may not, since it overrides its file's properties.
        if (document := element.find(element.tag)) is not None:
            element.remove(document)
            element.set("file", name := f"part-{len(roots)}")
            roots[name] = document
    for element in (each for root in roots.values() for each in root.iter()):
        element.text, element.tail = _tight(element.text), _tight(element.tail)
    return {f"{name}.xml": ElementTree.tostring(root) for name, root in roots.items()}


def _tight(text: str | None) -> str:
    """Without the layout, which JSBSim is slow to read. A table's rows stay on their lines."""
    return "\n".join(" ".join(line.split()) for line in (text or "").splitlines() if line.strip())
