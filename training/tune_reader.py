"""Teaches the reader whether a passage answers a message."""

import random
from collections.abc import Sequence

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from countersign_retriever.ranking.models.encoders import MOST_TOKENS
from countersign_retriever.ranking.models.published import READER
from countersign_runtime.models.embedding import Embedder, EmbeddingSettings
from training.adapters import add_adapter, learn, save_adapter
from training.examples import ADVANCED, BASIC
from training.pairs import Pair, all_pairs

PASSES = (BASIC, BASIC, ADVANCED)
BATCH, LEARNING_RATE = 16, 4e-4


def main() -> None:
    torch.manual_seed(1)
    tokenizer = AutoTokenizer.from_pretrained(READER.repository, revision=READER.revision)
    model = AutoModelForSequenceClassification.from_pretrained(
        READER.repository, revision=READER.revision
    )
    add_adapter(model, "query|value|dense")

    def loss_of(batch: Sequence[Pair]) -> torch.Tensor:
        questions, passages, answers = map(list, zip(*batch, strict=True))
        tokens = tokenizer(
            questions, passages, padding=True, truncation=True, max_length=MOST_TOKENS
        )
        odds = model(**tokens.convert_to_tensors("pt")).logits[:, 0]
        return torch.binary_cross_entropy_with_logits(odds, torch.tensor(answers).float()).mean()

    embedder = Embedder(EmbeddingSettings())
    for number, files in enumerate(PASSES):
        random.seed(number + 1)
        pairs = list(all_pairs(files, embedder, first_headless=number))
        learn(model, _batches(pairs), loss_of, LEARNING_RATE)
    save_adapter(model, READER.adapter)


def _batches(pairs: Sequence[Pair]) -> list[Sequence[Pair]]:
    """Each of similar lengths, so that little time goes to padding."""
    by_length = sorted(pairs, key=lambda p: len(p.question + p.passage) * random.uniform(0.9, 1.1))
    batches = [by_length[start : start + BATCH] for start in range(0, len(pairs), BATCH)]
    return random.sample(batches, len(batches))


if __name__ == "__main__":
    main()
