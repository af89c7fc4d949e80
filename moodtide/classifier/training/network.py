"""The hybrids in Keras: embedding, convolution, max-pooling, a recurrent layer, and logits."""

import keras
import numpy as np
from numpy.typing import NDArray

from moodtide.classifier.recipe import Recipe
from moodtide.records import LABELS

KERNEL_WIDTH = 3
_CELLS = {"rnn": keras.layers.SimpleRNN, "lstm": keras.layers.LSTM, "gru": keras.layers.GRU}


def build_network(
    recipe: Recipe, tokens: int, embedding: NDArray[np.float32] | None = None
) -> keras.Model:
    layers = keras.layers
    width = recipe.embedding_size if embedding is None else embedding.shape[1]
    cell = _CELLS[recipe.architecture.cell](recipe.units, return_sequences=True, name="recurrent")
    network = keras.Sequential(
        [
            keras.Input((None,), dtype="int32"),
            layers.Embedding(tokens, width, name="embedding"),
            layers.Dropout(recipe.dropout),
            layers.Conv1D(
                recipe.filters, KERNEL_WIDTH, padding="same", activation="relu", name="convolution"
            ),
            layers.MaxPooling1D(recipe.stride),
            layers.Bidirectional(cell, name="recurrent")
            if recipe.architecture.bidirectional
            else cell,
            layers.GlobalMaxPooling1D(),
            layers.Dropout(recipe.dropout),
            layers.Dense(len(LABELS), name="logits"),
        ]
    )
    if embedding is not None:
        network.get_layer("embedding").set_weights([embedding])
    return network
