"""Loading a user's own JSBSim model, however its files are arranged."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import jsbsim
import numpy as np
import pytest

import gcas
from gcas.core.profile import load_profile
from gcas.world.airframe import load_airframe
from gcas.world.model_files import read_model, written_files
from gcas.world.plant import Plant

STOCK = Path(jsbsim.get_default_root_dir())


@pytest.fixture
def model():
    root = ElementTree.parse(STOCK / "aircraft" / "A4" / "A4.xml").getroot()
    root[:] = [part for part in root if part.tag not in ("input", "output")]
    return root


def write(path, root):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(ElementTree.tostring(root))
    return path


def move_out(model, tag, folder, name):
    """Put a section in a file of its own."""
    section = model.find(tag)
    model.insert(list(model).index(section), Element(tag, file=name))
    model.remove(section)
    return write(folder / (name.removesuffix(".xml") + ".xml"), section)


def profile_of(main):
    return load_profile("a4").model_copy(update={"jsbsim_model": str(main)})


def test_includes_that_are_deep_or_in_a_sibling_folder_fly_as_the_whole_model_does(model, tmp_path, recover):
    folder = tmp_path / "my hangar" / "jét"
    folder.mkdir(parents=True)
    move_out(model, "aerodynamics", folder, "parts/aero/tables/aero")
    move_out(model, "flight_control", folder, "../common/controls.xml")
    move_out(model, "mass_balance", folder, str(tmp_path / "elsewhere" / "mass.xml"))
    engine = model.find("propulsion/engine")
    write(folder / "Engines/a/b/mine.xml", ElementTree.parse(STOCK / "engine" / f"{engine.get('file')}.xml").getroot())
    engine.set("file", "a/b/mine")
    profile = profile_of(write(folder / "jet.xml", model))
    assert np.array_equal(recover(profile, 350, -30, 60, 2), recover(load_profile("a4"), 350, -30, 60, 2))
    assert Plant(profile, adjustable=True).jsbsim["gcas/lift-scale"] == 1


def test_an_including_element_still_overrides_its_file_and_an_edited_file_is_read_again(model, tmp_path):
    def write_system(value, modified_s):
        system = Element("system", name="mine")
        for name in ("mine/kept", "mine/overridden"):
            SubElement(system, "property", value=value).text = name
        os.utime(write(tmp_path / "Systems" / "mine.xml", system), (modified_s, modified_s))

    SubElement(SubElement(model, "system", file="mine"), "property", value="7").text = "mine/overridden"
    profile = profile_of(write(tmp_path / "jet.xml", model))
    for value in (1, 2):
        write_system(str(value), 1e9 + value)
        executive = load_airframe(profile)
        assert (executive["mine/kept"], executive["mine/overridden"]) == (value, 7)


def test_sockets_and_log_files_are_removed_wherever_they_are_declared(model, tmp_path, monkeypatch):
    def declare_in(parent):
        SubElement(parent, "input", port="0")
        SubElement(SubElement(parent, "output", name="log.csv", type="CSV", rate="10"), "rates").text = "ON"

    wires = len(model.findall(".//input")) + len(model.findall(".//output"))
    for parent in (model, model.find("flight_control"), model.find("flight_control/channel")):
        declare_in(parent)
    move_out(model, "flight_control", tmp_path, "a/b/controls")
    write(tmp_path / "log.xml", Element("output", name="log.csv", type="CSV"))
    SubElement(model, "output", file="log")
    main = write(tmp_path / "jet.xml", model)

    given = [ElementTree.fromstring(content) for content in written_files(read_model(main, ())[0]).values()]
    left = [element for root in given for element in root.iter() if element.tag in ("input", "output")]
    assert len(left) == wires
    assert not any(element.attrib for element in left)
    monkeypatch.chdir(tmp_path)
    assert not Plant(profile_of(main)).jsbsim.get_output_filename(0)
    assert not [*tmp_path.rglob("*.csv")]


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda model: model.remove(model.find("metrics")), "No metrics element was found"),
        (lambda model: model.find("metrics/wingarea").set("unit", "ACRES"), "ACRES"),
        (lambda model: setattr(model.find("flight_control//input"), "text", "no/such"), "no/such does not exist"),
        (lambda model: model.find("propulsion/engine").set("file", "lost"), "<engine> file 'lost' is in none of"),
        (lambda model: SubElement(model, "system", file="jet"), "includes itself"),
        (lambda model: SubElement(model, "child", name="other"), "no <child>"),
    ],
)
def test_a_refusal_gives_the_reason(model, tmp_path, capfd, spoil, reason):
    spoil(model)
    with pytest.raises(gcas.InputError, match=reason) as refusal:
        Plant(profile_of(write(tmp_path / "jet.xml", model)))
    assert "jet.xml" in str(refusal.value)
    assert "model.xml" not in str(refusal.value)
    assert capfd.readouterr() == ("", "")


def test_a_file_that_is_cut_short_is_named(model, tmp_path):
    part = move_out(model, "aerodynamics", tmp_path, "aero")
    part.write_bytes(part.read_bytes()[:500])
    with pytest.raises(gcas.InputError, match=r"aero\.xml: it is not readable XML"):
        Plant(profile_of(write(tmp_path / "jet.xml", model)))


IN_THREADS = """
from threading import Thread
from gcas.core.profile import load_profile
from gcas.world.airframe import load_airframe

for _ in range(10):
    threads = [Thread(target=load_airframe, args=[load_profile("a4")]) for _ in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
"""


def test_a_thread_that_has_loaded_a_model_ends_without_crashing_the_process():
    assert subprocess.run([sys.executable, "-c", IN_THREADS], check=False).returncode == 0
