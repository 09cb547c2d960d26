"""Teaches the large embedder to put a message nearest its answer, or else far from everything."""

import random
from collections.abc import Sequence

import torch
from torch.nn.functional import cross_entropy, normalize, pad
from transformers import AutoModel, AutoTokenizer

from countersign_retriever.ranking.models.encoders import MOST_TOKENS
from countersign_retriever.ranking.models.published import EMBEDDER
from training.adapters import add_adapter, learn, save_adapter
from training.examples import ADVANCED, BASIC, read_all
from training.quizzes import Quiz, quizzes

LEARNING_RATE, TEXTS_AT_ONCE = 1e-3, 12
SHARPNESS, SIMILARITY_OF_NO_ANSWER = 20, 0.33


def main() -> None:
    torch.manual_seed(1)
    random.seed(1)
    tokenizer = AutoTokenizer.from_pretrained(EMBEDDER.repository, revision=EMBEDDER.revision)
    model = AutoModel.from_pretrained(EMBEDDER.repository, revision=EMBEDDER.revision)
    add_adapter(model, r"attn\.[qvo]|dense")

    def embed(texts: Sequence[str]) -> torch.Tensor:
        """In groups of similar lengths, so that little time goes to padding."""
        order, sums = sorted(range(len(texts)), key=lambda row: len(texts[row])), []
        for start in range(0, len(order), TEXTS_AT_ONCE):
            group = [texts[row] for row in order[start : start + TEXTS_AT_ONCE]]
            tokens = tokenizer(group, padding=True, truncation=True, max_length=MOST_TOKENS)
            by_token = model(**tokens.convert_to_tensors("pt")).last_hidden_state
            sums.append((by_token * tokens["attention_mask"][..., None]).sum(1))
        return normalize(torch.cat(sums))[torch.tensor(order).argsort()]

    def loss_of(quiz: Quiz) -> torch.Tensor:
        similarity = embed(quiz.questions) @ embed(quiz.passages).T
        choices = pad(similarity, (0, 1), value=SIMILARITY_OF_NO_ANSWER)
        return cross_entropy(SHARPNESS * choices, torch.tensor(quiz.answers))

    batches = [
        quiz
        for examples, headings in read_all(BASIC + ADVANCED, first_headless=3)
        for quiz in quizzes(examples, headings=headings)
    ]
    random.shuffle(batches)
    learn(model, batches, loss_of, LEARNING_RATE)
    save_adapter(model, EMBEDDER.adapter)


if __name__ == "__main__":
    main()
