import pytest

import gcas
from gcas.core import registry


@pytest.fixture(scope="session")
def work(tmp_path_factory):
    """The smallest data set of the F-16, flown once."""
    folder = tmp_path_factory.mktemp("flights") / ".work"
    gcas.recovery_examples(flights=100, workers=1, work=folder)
    return folder


@pytest.fixture(autouse=True)
def _own_registry(monkeypatch):
    monkeypatch.setattr(registry, "registered", dict(registry.registered))
