"""The trained model: logistic regressions, held as plain arrays."""

from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

import numpy as np
from numpy.typing import NDArray

from countersign_classifier.routing.labels import Label, Scores
from countersign_classifier.routing.local_model.ngrams import Vocabulary
from countersign_classifier.routing.traits import Trait, TraitScores

Floats = NDArray[np.float32]

_LABELS = tuple(Label)


@dataclass(frozen=True)
class Model:
    """Each matrix has a column for each label, a row for each feature, and the bias last."""

    vocabulary: Vocabulary
    full: Floats
    """Over n-grams and then the embedding."""
    quick: Floats
    """Over n-grams alone: cheap enough for every clause of a long message."""
    traits: tuple[Trait, ...]
    heads: Floats
    """Like `full`, with a column for each of `traits` instead."""

    def score(self, text: str, embedding: Floats) -> Scores:
        columns, weights = self.vocabulary.weigh(text)
        meaning = embedding @ self.full[len(self.vocabulary.grams) : -1]
        return _probabilities(weights @ self.full[columns] + meaning + self.full[-1])

    def describe(self, text: str, embedding: Floats) -> TraitScores:
        columns, weights = self.vocabulary.weigh(text)
        meaning = embedding @ self.heads[len(self.vocabulary.grams) : -1]
        logits = weights @ self.heads[columns] + meaning + self.heads[-1]
        odds: dict[str, dict[str, float]] = {}
        for (name, value), each in zip(self.traits, np.exp(logits).tolist(), strict=True):
            odds.setdefault(name, {})[value] = each
        return {
            name: {value: each / sum(values.values()) for value, each in values.items()}
            for name, values in odds.items()
        }

    def skim(self, text: str) -> Scores:
        columns, weights = self.vocabulary.weigh(text)
        return _probabilities(weights @ self.quick[columns] + self.quick[-1])

    def save(self, file: IO[bytes]) -> None:
        grams = np.frombuffer("\n".join(self.vocabulary.grams).encode(), dtype=np.uint8)
        np.savez(
            file,
            grams=grams,
            rarity=self.vocabulary.rarity,
            full=self.full,
            quick=self.quick,
            traits=np.array(self.traits),
            heads=self.heads,
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            grams = arrays["grams"].tobytes().decode().split("\n")
            vocabulary = Vocabulary(grams, arrays["rarity"])
            traits = tuple(Trait(*pair) for pair in arrays["traits"].tolist())
            return cls(vocabulary, arrays["full"], arrays["quick"], traits, arrays["heads"])


def _probabilities(logits: Floats) -> Scores:
    odds = np.exp(logits - logits.max())
    return dict(zip(_LABELS, (odds / odds.sum()).tolist(), strict=True))
