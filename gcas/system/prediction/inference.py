"""Running an exported network with LiteRT."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ai_edge_litert.interpreter import Interpreter

from gcas.core.compiled import Floats32
from gcas.core.errors import InputError

_ONE_AT_A_TIME = threading.Lock()


@contextmanager
def _without_banner() -> Iterator[None]:
    """LiteRT announces its CPU back end on standard error, from C++, and has no setting to stop it."""
    kept = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
        yield
    finally:
        os.dup2(kept, 2)
        os.close(kept)


class Network:
    """One window of features in, one row out."""

    def __init__(self, content: bytes) -> None:
        self._content = content
        try:
            self._interpreter = Interpreter(model_content=content, num_threads=1)
            with _ONE_AT_A_TIME, _without_banner():
                self._interpreter.allocate_tensors()
        except (ValueError, RuntimeError) as error:
            raise InputError(f"The model's network is damaged ({error}). Train it again.") from error
        inputs, outputs = self._interpreter.get_input_details()[0], self._interpreter.get_output_details()[0]
        self._input, self._output = inputs["index"], outputs["index"]
        self.outputs = int(outputs["shape"][-1])

    def __deepcopy__(self, memo: dict[int, object]) -> "Network":
        return Network(self._content)

    def __call__(self, features: Floats32) -> Floats32:
        self._interpreter.set_tensor(self._input, features[None])
        self._interpreter.invoke()
        answer: Floats32 = self._interpreter.get_tensor(self._output)[0]
        return answer
