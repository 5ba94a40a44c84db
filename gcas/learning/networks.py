"""The networks in Keras, and their export to LiteRT."""

import contextlib
import io
from typing import Any

import keras
import tensorflow as tf
from keras import layers
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from gcas.core.compiled import Floats, Floats32
from gcas.core.errors import InputError
from gcas.core.state import HISTORY_CYCLES
from gcas.learning.backprop import BackpropFit
from gcas.learning.problem import Architecture, Recipe

# Every trial of a search is a new network, which TensorFlow would warn of as retracing.
tf.get_logger().setLevel("ERROR")


def deep_network(architecture: str | Architecture, window: tuple[int, ...], outputs: int, recipe: Recipe) -> Any:
    """`lstm`; `cnn-lstm`, with a convolution before it; `cla`, with self-attention after that; or the user's own.

    `dense` has only the layers that the others end in, and one more in place of their sequence.
    """
    if callable(architecture):
        return _own_network(architecture, window, outputs, recipe.units)
    inputs = keras.Input(window)
    if architecture == "dense":
        sequence = layers.Dense(recipe.dense_units[0], activation="silu")(layers.Flatten()(inputs))
    else:
        # A window too short to convolve is repeated, which tells the network nothing more.
        repeats = -(-HISTORY_CYCLES // window[0]) if window[0] < recipe.kernel_width else 1
        sequence = _recurrent(architecture, layers.UpSampling1D(repeats)(inputs) if repeats > 1 else inputs, recipe)
    if recipe.dense_units:
        sequence = layers.Concatenate()([sequence, inputs[:, -1]])
    for units in recipe.dense_units:
        sequence = layers.Dense(units, activation="silu")(sequence)
    return keras.Model(inputs, layers.Dense(outputs, kernel_initializer="zeros")(sequence))


def _recurrent(architecture: str, sequence: Any, recipe: Recipe) -> Any:
    if architecture != "lstm":
        sequence = layers.Conv1D(recipe.filters, recipe.kernel_width, recipe.stride, activation="relu")(sequence)
    sequence = layers.LSTM(recipe.units, return_sequences=architecture == "cla", unroll=True)(sequence)
    if architecture == "cla":
        attention = layers.MultiHeadAttention(recipe.heads, max(recipe.units // recipe.heads, 1))
        sequence = layers.Flatten()(sequence + attention(sequence, sequence))
    return sequence


def _own_network(architecture: Architecture, window: tuple[int, ...], outputs: int, units: int) -> Any:
    network, inputs = architecture(window, outputs, units), keras.Input(window)
    if not isinstance(network, keras.Model):
        raise InputError(f"An architecture must return a Keras model, not {type(network).__name__}.")
    # LiteRT runs a recurrent layer only once it is unrolled.
    for layer in network._flatten_layers():
        if isinstance(layer, layers.RNN):
            layer.unroll = True
    answer = network(inputs)
    if (shape := getattr(answer, "shape", None)) != (None, outputs):
        raise InputError(f"An architecture's model must answer with the shape (None, {outputs}), not {shape}.")
    return keras.Model(inputs, answer)


def shallow_network(fit: BackpropFit, window: tuple[int, ...], components: Floats) -> Any:
    """A fitted one-layer network on the last row, whose few coefficients are expanded to the whole answer."""
    inputs = keras.Input(window)
    hidden = layers.Dense(len(fit.hidden_bias), activation="tanh")(inputs[:, -1])
    network = keras.Model(inputs, layers.Dense(components.shape[1])(hidden))
    network.set_weights(
        [fit.hidden_weights, fit.hidden_bias, fit.output_weights @ components, fit.output_bias @ components]
    )
    return network


def export(network: Any, input_scaling: tuple[Floats32, Floats32], output_scaling: tuple[Floats32, Floats32]) -> bytes:
    """The network with its scaling built in, for a batch of one, which LiteRT runs fastest."""
    (input_mean, input_spread), (output_mean, output_spread) = input_scaling, output_scaling

    def answer(window: Any) -> Any:
        return network((window - input_mean) * (1 / input_spread)) * output_spread + output_mean

    traced = tf.function(answer, autograph=False).get_concrete_function(tf.TensorSpec((1, *network.input_shape[1:])))
    converter = tf.lite.TFLiteConverter.from_concrete_functions(
        [convert_variables_to_constants_v2(traced)], tf.Module()
    )
    with contextlib.redirect_stdout(io.StringIO()):
        return bytes(converter.convert())
