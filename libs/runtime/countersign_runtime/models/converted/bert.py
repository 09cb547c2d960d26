"""Hands a BERT's weights to CTranslate2, whose own converter would need PyTorch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from ctranslate2.specs.common_spec import EmbeddingsMerge
from numpy.typing import NDArray

Weights = dict[str, NDArray[np.float32]]
BERT_ATTENTION = ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm")


def bert_encoder(
    weights: Weights,
    attention_parts: Sequence[str] = BERT_ATTENTION,
    relative_attention_bias: bool = False,
    layers: int = 12,
    heads: int = 12,
) -> Any:
    """What BERT's relatives have in common. They differ in their names for attention's parts."""
    encoder = specs.TransformerEncoderSpec(
        layers,
        heads,
        pre_norm=False,
        activation=specs.Activation.GELU,
        num_source_embeddings=2,
        embeddings_merge=EmbeddingsMerge.ADD,
        layernorm_embedding=True,
        relative_attention_bias=relative_attention_bias,
    )
    encoder.scale_embeddings = False
    encoder.embeddings[0].weight = weights["embeddings.word_embeddings.weight"]
    norm = encoder.layernorm_embedding
    norm.gamma, norm.beta = part(weights, "embeddings.LayerNorm")
    if not relative_attention_bias:
        encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
        encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"]
    for number, layer in enumerate(encoder.layer):
        name, attention, ffn = f"encoder.layer.{number}", layer.self_attention, layer.ffn
        *inputs, output, scale = (part(weights, f"{name}.attention.{p}") for p in attention_parts)
        fused, projection = attention.linear
        fused.weight, fused.bias = map(np.concatenate, zip(*inputs, strict=True))
        projection.weight, projection.bias = output
        attention.layer_norm.gamma, attention.layer_norm.beta = scale
        ffn.linear_0.weight, ffn.linear_0.bias = part(weights, f"{name}.intermediate.dense")
        ffn.linear_1.weight, ffn.linear_1.bias = part(weights, f"{name}.output.dense")
        ffn.layer_norm.gamma, ffn.layer_norm.beta = part(weights, f"{name}.output.LayerNorm")
    return encoder


def part(weights: Weights, name: str) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    return weights[f"{name}.weight"], weights[f"{name}.bias"]


def save_quantized(spec: Any, target: Path) -> None:
    # It is only ever given ids, but insists on a vocabulary.
    spec.register_vocabulary([str(token) for token in range(spec.get_vocabulary_size())])
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
