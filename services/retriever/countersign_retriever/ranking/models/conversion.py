"""Hands a published model's weights, with its adapter's added, to CTranslate2.

The library's own converter would need PyTorch, and knows neither ELECTRA nor MPNet.
"""

import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2 import specs
from safetensors.numpy import load_file

from countersign_retriever.ranking.models.published import HEAD, READER, TOKENIZER, WEIGHTS, Model
from countersign_runtime.models.converted.bert import Weights, bert_encoder, part, save_quantized


def convert(model: Model, source: Path, target: Path) -> None:
    weights = {k.removeprefix("electra."): v for k, v in load_file(source / WEIGHTS).items()}
    factors = {k.removeprefix("electra."): v for k, v in load_file(model.adapter).items()}
    for name in weights:
        if f"{name}.up" in factors:
            up, down = (factors[f"{name}.{half}"].astype(np.float32) for half in ("up", "down"))
            weights[name] = weights[name] + up @ down
    spec = _electra(weights, target) if model == READER else _mpnet(weights)
    save_quantized(spec, target)
    shutil.copyfile(source / TOKENIZER, target / TOKENIZER)


def _electra(weights: Weights, target: Path) -> Any:
    encoder = bert_encoder(weights)
    spec = specs.TransformerEncoderModelSpec(encoder, True, specs.Activation.GELU)
    spec.pooler_dense.weight, spec.pooler_dense.bias = part(weights, "classifier.dense")
    spec.config.layer_norm_epsilon = 1e-12
    np.save(target / HEAD, np.append(*part(weights, "classifier.out_proj")))
    return spec


def _mpnet(weights: Weights) -> Any:
    attention = ("attn.q", "attn.k", "attn.v", "attn.o", "LayerNorm")
    encoder = bert_encoder(weights, attention, relative_attention_bias=True)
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
