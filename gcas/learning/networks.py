"""The networks in Keras, and their export to LiteRT."""

import contextlib
import io
from typing import Any

import keras
import tensorflow as tf
from keras import layers
from tensorflow.python.framework.convert_to_constants import convert_variables_to_constants_v2

from gcas.core.compiled import Floats, Floats32
from gcas.learning.backprop import BackpropFit
from gcas.learning.problem import Recipe

# Every trial of a search is a new network, which TensorFlow would warn of as retracing.
tf.get_logger().setLevel("ERROR")


def deep_network(architecture: str, window: tuple[int, ...], outputs: int, recipe: Recipe) -> Any:
    """`lstm`; `cnn-lstm`, with a convolution before it; or `cla`, with self-attention after that."""
    inputs = sequence = keras.Input(window)
    if architecture != "lstm":
        sequence = layers.Conv1D(recipe.filters, recipe.kernel_width, recipe.stride, activation="relu")(sequence)
    sequence = layers.LSTM(recipe.units, return_sequences=architecture == "cla", unroll=True)(sequence)
    if architecture == "cla":
        attention = layers.MultiHeadAttention(recipe.heads, max(recipe.units // recipe.heads, 1))
        sequence = layers.Flatten()(sequence + attention(sequence, sequence))
    if recipe.dense_units:
        sequence = layers.Concatenate()([sequence, inputs[:, -1]])
    for units in recipe.dense_units:
        sequence = layers.Dense(units, activation="silu")(sequence)
    return keras.Model(inputs, layers.Dense(outputs, kernel_initializer="zeros")(sequence))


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
