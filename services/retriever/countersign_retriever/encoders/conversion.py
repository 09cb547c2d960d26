"""Turns a copy of a model's repository into the files that the retriever runs."""

import shutil
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from onnx import TensorProto
from safetensors import safe_open
from safetensors.numpy import load_file

from countersign_retriever.encoders.graph import Graph, Value, Weights
from countersign_retriever.encoders.layout import GRAPH, READER, TOKENIZER, WEIGHTS, WORDS, Model

_LAYERS, _HEADS = 12, 12
_INPUTS = {"words": TensorProto.FLOAT, "positions": TensorProto.INT64}


def convert(model: Model, source: Path, target: Path) -> None:
    with safe_open(source / WEIGHTS, "numpy") as stored:
        weights = _adapted(stored.get_tensor, model.adapter)
        write, prefix = (_electra, "electra.") if model == READER else (_mpnet, "")
        write(weights, target / GRAPH)
        words = weights(f"{prefix}embeddings.word_embeddings.weight")
    words.astype(np.float16).tofile(target / WORDS)
    shutil.copyfile(source / TOKENIZER, target / TOKENIZER)


def _adapted(published: Weights, adapter: Path) -> Weights:
    """An adapter holds two thin matrices for each one that it changes, and adds their product."""
    factors = {name: factor.astype(np.float32) for name, factor in load_file(adapter).items()}

    def weights(name: str) -> NDArray[np.float32]:
        if f"{name}.up" not in factors:
            return published(name)
        return published(name) + factors[f"{name}.up"] @ factors[f"{name}.down"]

    return weights


def _electra(weights: Weights, path: Path) -> None:
    """Gives the log-odds that the second segment answers the first."""
    graph, tables = Graph(weights, epsilon=1e-12), "electra.embeddings"
    places = graph.node(
        "Add",
        graph.lookup(f"{tables}.position_embeddings", "positions"),
        graph.lookup(f"{tables}.token_type_embeddings", "segments"),
    )
    x = graph.normalized_sum(f"{tables}.LayerNorm", "words", places)
    parts = ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm")
    for n in range(_LAYERS):
        x = _layer(graph, f"electra.encoder.layer.{n}", parts, x)
    first_token = graph.node("Gather", x, np.array(0, dtype=np.int64), axis=1)
    pooled = graph.node("Gelu", graph.linear("classifier.dense", first_token))
    odds = graph.linear("classifier.out_proj", pooled)
    graph.save(path, _INPUTS | {"segments": TensorProto.INT64}, odds)


def _mpnet(weights: Weights, path: Path) -> None:
    """Gives a vector for each token."""
    graph = Graph(weights, epsilon=1e-5)
    places = graph.lookup("embeddings.position_embeddings", "positions")
    x = graph.normalized_sum("embeddings.LayerNorm", "words", places)
    by_distance = graph.lookup("encoder.relative_attention_bias", "distances")
    bias = graph.node("Transpose", by_distance, perm=[0, 3, 1, 2])
    parts = ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm")
    for n in range(_LAYERS):
        x = _layer(graph, f"encoder.layer.{n}", parts, x, bias)
    graph.save(path, _INPUTS | {"distances": TensorProto.INT64}, x)


def _layer(graph: Graph, name: str, parts: Sequence[str], x: Value, bias: Value = "") -> Value:
    """The two models differ in what they call the parts of attention, and in its bias."""
    *projections, output, norm = (f"{name}.attention.{part}" for part in parts)
    query, key, value = (graph.linear(projection, x) for projection in projections)
    attended = graph.node(
        "com.microsoft.MultiHeadAttention", query, key, value, "", "", bias, num_heads=_HEADS
    )
    x = graph.normalized_sum(norm, graph.linear(output, attended), x)
    widened = graph.node("Gelu", graph.linear(f"{name}.intermediate.dense", x))
    narrowed = graph.linear(f"{name}.output.dense", widened)
    return graph.normalized_sum(f"{name}.output.LayerNorm", narrowed, x)
