"""Hands a published model's weights, with its adapter's added, to CTranslate2.

The library's own converter would need PyTorch, and knows neither ELECTRA nor MPNet.
"""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from ctranslate2.specs.common_spec import EmbeddingsMerge
from safetensors.numpy import load_file

from countersign_retriever.ranking.models.published import HEAD, READER, TOKENIZER, WEIGHTS, Model
from countersign_runtime.models.embedding import Vectors

Weights = dict[str, Vectors]
_LAYERS, _HEADS = 12, 12


def convert(model: Model, source: Path, target: Path) -> None:
    weights = {k.removeprefix("electra."): v for k, v in load_file(source / WEIGHTS).items()}
    factors = {k.removeprefix("electra."): v for k, v in load_file(model.adapter).items()}
    for name in weights:
        if f"{name}.up" in factors:
            up, down = (factors[f"{name}.{half}"].astype(np.float32) for half in ("up", "down"))
            weights[name] = weights[name] + up @ down
    spec = _electra(weights, target) if model == READER else _mpnet(weights)
    # It is only ever given ids, but insists on a vocabulary.
    spec.register_vocabulary([str(token) for token in range(spec.get_vocabulary_size())])
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(source / TOKENIZER, target / TOKENIZER)


def _electra(weights: Weights, target: Path) -> Any:
    attention = ("self.query", "self.key", "self.value", "output.dense", "output.LayerNorm")
    encoder = _encoder(weights, attention, relative_attention_bias=False)
    encoder.embeddings[1].weight = weights["embeddings.token_type_embeddings.weight"]
    encoder.position_encodings.encodings = weights["embeddings.position_embeddings.weight"]
    spec = specs.TransformerEncoderModelSpec(encoder, True, specs.Activation.GELU)
    spec.pooler_dense.weight, spec.pooler_dense.bias = _part(weights, "classifier.dense")
    spec.config.layer_norm_epsilon = 1e-12
    np.save(target / HEAD, np.append(*_part(weights, "classifier.out_proj")))
    return spec


def _mpnet(weights: Weights) -> Any:
    attention = ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm")
    encoder = _encoder(weights, attention, relative_attention_bias=True)
    # The library has absolute positions or relative ones, and MPNet has both. So the absolute
    # ones take the place of token types, without the first two, which are for padding.
    encoder.embeddings[1].weight = weights["embeddings.position_embeddings.weight"][2:]
    by_distance = weights["encoder.relative_attention_bias.weight"]
    for layer in encoder.layer:
        layer.self_attention.relative_attention_bias = by_distance
        layer.self_attention.relative_attention_max_distance = np.int32(128)
    spec = specs.TransformerEncoderModelSpec(encoder)
    spec.config.layer_norm_epsilon = 1e-5
    return spec


def _encoder(
    weights: Weights, attention_parts: Sequence[str], relative_attention_bias: bool
) -> Any:
    """What both have of BERT. They differ in what they call the parts of attention."""
    encoder = specs.TransformerEncoderSpec(
        _LAYERS,
        _HEADS,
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
    norm.gamma, norm.beta = _part(weights, "embeddings.LayerNorm")
    for number, layer in enumerate(encoder.layer):
        name, attention, ffn = f"encoder.layer.{number}", layer.self_attention, layer.ffn
        *inputs, output, scale = (_part(weights, f"{name}.attention.{p}") for p in attention_parts)
        fused, projection = attention.linear
        fused.weight, fused.bias = map(np.concatenate, zip(*inputs, strict=True))
        projection.weight, projection.bias = output
        attention.layer_norm.gamma, attention.layer_norm.beta = scale
        ffn.linear_0.weight, ffn.linear_0.bias = _part(weights, f"{name}.intermediate.dense")
        ffn.linear_1.weight, ffn.linear_1.bias = _part(weights, f"{name}.output.dense")
        ffn.layer_norm.gamma, ffn.layer_norm.beta = _part(weights, f"{name}.output.LayerNorm")
    return encoder


def _part(weights: Weights, name: str) -> tuple[Vectors, Vectors]:
    return weights[f"{name}.weight"], weights[f"{name}.bias"]
