"""The shape of the package, and the documentation of its public names."""

import ast
import inspect
import re
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import grimp
import pytest

import gcas

PACKAGE = Path(gcas.__file__).parent


def public_callables(name):
    """An export, and the methods and properties that gcas gives it."""
    yield name, (export := getattr(gcas, name))
    for member_name, member in inspect.getmembers_static(export) if inspect.isclass(export) else ():
        function = getattr(member, "fget", None) or getattr(member, "func", None) or getattr(member, "__func__", member)
        if inspect.isfunction(function) and function.__module__.startswith("gcas.") and member_name[0] != "_":
            yield (
                f"{name}.{member_name}",
                function if inspect.isroutine(member) and not hasattr(member, "func") else member,
            )


def undocumented(thing):
    text = inspect.getdoc(thing) or ""
    if not thing.__doc__ or (inspect.isclass(thing) and text.startswith(f"{thing.__name__}(")):
        return ["what it is"]
    function = thing.__init__ if inspect.isclass(thing) else thing
    if not inspect.isfunction(function) or function.__code__.co_filename != inspect.getmodule(function).__file__:
        return []
    if not function.__module__.startswith("gcas."):
        return []
    signature = inspect.signature(function)
    missing = [
        name for name in signature.parameters if name not in ("self", "cls") and not re.search(rf"\n +\**{name}:", text)
    ]
    return missing + ["Returns"] * (signature.return_annotation not in (None, "None") and "Returns:" not in text)


def test_no_modules_import_one_another_in_a_circle():
    graph = grimp.build_graph("gcas", cache_dir=None, exclude_type_checking_imports=True)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len([*TopologicalSorter(imports).static_order()]) == len(graph.modules) > 100


def test_there_are_at_most_two_loose_modules():
    assert len([path for path in PACKAGE.glob("*.py") if path.stem != "__init__"]) <= 2


def test_no_class_name_is_used_twice():
    trees = (ast.parse(path.read_bytes()) for path in PACKAGE.rglob("*.py"))
    names = Counter(node.name for tree in trees for node in tree.body if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


@pytest.mark.parametrize("name", gcas.__all__)
def test_a_public_name_says_what_it_is_what_it_takes_and_what_it_returns(name):
    assert {where: missing for where, thing in public_callables(name) if (missing := undocumented(thing))} == {}
