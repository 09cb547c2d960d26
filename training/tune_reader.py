"""Fits a low-rank adapter (LoRA) for the reader, and writes it where the retriever finds it."""

import random
from collections.abc import Sequence

import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import save
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    PreTrainedTokenizerBase,
    get_linear_schedule_with_warmup,
)

from countersign_retriever.encoders.layout import ADAPTER, READER
from countersign_retriever.encoders.models import MOST_TOKENS
from countersign_runtime.embedding import Embedder, EmbeddingSettings
from training.pairs import Pair, all_pairs

PASSES, BATCH, LEARNING_RATE = 2, 16, 4e-4
RANK, ALPHA = 4, 16
LAYERS = r".*\.layer\.([3-9]|1[01])\..*(query|value|dense)"
"""Leaving out the first three, which hold little but grammar, saves an eighth of the time."""


def main() -> None:
    torch.manual_seed(1)
    tokenizer = AutoTokenizer.from_pretrained(READER.repository, revision=READER.revision)
    published = AutoModelForSequenceClassification.from_pretrained(
        READER.repository, revision=READER.revision
    )
    model = get_peft_model(published, LoraConfig(r=RANK, lora_alpha=ALPHA, target_modules=LAYERS))
    model.eval()  # no dropout: it is slow, and so few weights hardly overfit
    embedder = Embedder(EmbeddingSettings())
    for number in range(PASSES):
        random.seed(number + 1)
        _learn(model, tokenizer, _batches(list(all_pairs(embedder, first_headless=number))))
    ADAPTER.write_bytes(save(_factors(published)))


def _learn(
    model: torch.nn.Module, tokenizer: PreTrainedTokenizerBase, batches: Sequence[Sequence[Pair]]
) -> None:
    tuned = [weights for weights in model.parameters() if weights.requires_grad]
    optimizer = torch.optim.AdamW(tuned, LEARNING_RATE)
    schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 20, len(batches))
    for step, batch in enumerate(batches, 1):
        questions, passages, answers = map(list, zip(*batch, strict=True))
        tokens = tokenizer(
            questions, passages, padding=True, truncation=True, max_length=MOST_TOKENS
        )
        odds = model(**tokens.convert_to_tensors("pt")).logits[:, 0]
        loss = torch.binary_cross_entropy_with_logits(odds, torch.tensor(answers).float()).mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(tuned, 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        print(f"step {step} of {len(batches)}: loss {loss.item():.3f}", flush=True)


def _batches(pairs: Sequence[Pair]) -> list[Sequence[Pair]]:
    """Each of similar lengths, so that little time goes to padding."""
    by_length = sorted(pairs, key=lambda p: len(p.question + p.passage) * random.uniform(0.9, 1.1))
    batches = [by_length[start : start + BATCH] for start in range(0, len(pairs), BATCH)]
    return random.sample(batches, len(batches))


def _factors(model: torch.nn.Module) -> dict[str, torch.Tensor]:
    """For each tuned matrix, the two whose product is added to it."""
    factors = {}
    for name, layer in model.named_modules():
        if hasattr(layer, "lora_A"):
            factors[f"{name}.weight.up"] = layer.lora_B.default.weight * ALPHA / RANK
            factors[f"{name}.weight.down"] = layer.lora_A.default.weight
    return {name: factor.detach().half() for name, factor in factors.items()}


if __name__ == "__main__":
    main()
