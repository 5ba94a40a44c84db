"""Whether networks can be trained here, found without importing TensorFlow."""

from importlib.util import find_spec

NEEDS_TENSORFLOW = 'Training a network needs TensorFlow. In the gcas folder, run: pip install ".[train]"'


def can_train() -> bool:
    return bool(find_spec("tensorflow") and find_spec("keras"))
