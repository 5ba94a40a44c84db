"""Running an exported network with LiteRT."""

from ai_edge_litert.interpreter import Interpreter

from gcas.compiled import Floats32
from gcas.errors import InputError


class Network:
    """One window of features in, one row out."""

    def __init__(self, content: bytes) -> None:
        try:
            self._interpreter = Interpreter(model_content=content, num_threads=1)
            self._interpreter.allocate_tensors()
        except (ValueError, RuntimeError) as error:
            raise InputError(f"The model's network is damaged ({error}). Train it again.") from error
        inputs, outputs = self._interpreter.get_input_details()[0], self._interpreter.get_output_details()[0]
        self._input, self._output = inputs["index"], outputs["index"]
        self.outputs = int(outputs["shape"][-1])

    def __call__(self, features: Floats32) -> Floats32:
        self._interpreter.set_tensor(self._input, features[None])
        self._interpreter.invoke()
        answer: Floats32 = self._interpreter.get_tensor(self._output)[0]
        return answer
