"""Fits a low-rank adapter (LoRA) to a published model, and saves it as the retriever reads it."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypeVar

import torch
from peft import LoraConfig, get_peft_model
from safetensors.torch import save
from transformers import get_linear_schedule_with_warmup

RANK, ALPHA = 4, 16
TUNED_LAYERS = r".*\.layer\.([3-9]|1[01])\..*"
"""Leaving out the first three, which hold little but grammar, saves an eighth of the time."""

Batch = TypeVar("Batch")


def add_adapter(model: torch.nn.Module, matrices: str) -> None:
    """To each of the layers' matrices whose name ends as that pattern says. The rest is frozen."""
    targets = f"{TUNED_LAYERS}({matrices})"
    get_peft_model(model, LoraConfig(r=RANK, lora_alpha=ALPHA, target_modules=targets))
    model.eval()  # no dropout: it is slow, and so few weights hardly overfit


def learn(
    model: torch.nn.Module,
    batches: Sequence[Batch],
    loss_of: Callable[[Batch], torch.Tensor],
    rate: float,
) -> None:
    tuned = [weights for weights in model.parameters() if weights.requires_grad]
    optimizer = torch.optim.AdamW(tuned, rate)
    schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 20, len(batches))
    for step, batch in enumerate(batches, 1):
        loss = loss_of(batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(tuned, 1)
        optimizer.step()
        schedule.step()
        optimizer.zero_grad()
        print(f"step {step} of {len(batches)}: loss {loss.item():.3f}", flush=True)


def save_adapter(model: torch.nn.Module, path: Path) -> None:
    """For each tuned matrix, the two whose product is added to it."""
    factors = {}
    for name, layer in model.named_modules():
        if hasattr(layer, "lora_A"):
            factors[f"{name}.weight.up"] = layer.lora_B.default.weight * ALPHA / RANK
            factors[f"{name}.weight.down"] = layer.lora_A.default.weight
    path.write_bytes(save({name: factor.detach().half() for name, factor in factors.items()}))
