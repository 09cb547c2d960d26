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

SHARE_OF_EACH = 0.7
"""The two regressions see partly the same evidence, so their plain sum would be too sure."""
_LABELS = tuple(Label)


@dataclass(frozen=True)
class Model:
    """Each matrix has a column for each label, a row for each feature, and the bias last."""

    vocabulary: Vocabulary
    quick: Floats
    """Over n-grams: cheap enough for every clause of a long message."""
    meaning: Floats
    """Over the embedding."""
    traits: tuple[Trait, ...]
    heads: Floats
    """Over n-grams and then the embedding, with a column for each of `traits` instead."""

    def score(self, text: str | None, embedding: Floats) -> Scores:
        """From the embedding alone, if there is no text."""
        by_meaning = embedding @ self.meaning[:-1] + self.meaning[-1]
        if text is None:
            return _probabilities(by_meaning)
        return _probabilities(SHARE_OF_EACH * (self._by_grams(text) + by_meaning))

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
        return _probabilities(self._by_grams(text))

    def _by_grams(self, text: str) -> Floats:
        columns, weights = self.vocabulary.weigh(text)
        logits: Floats = weights @ self.quick[columns] + self.quick[-1]
        return logits

    def save(self, file: IO[bytes]) -> None:
        grams = np.frombuffer("\n".join(self.vocabulary.grams).encode(), dtype=np.uint8)
        np.savez(
            file,
            grams=grams,
            rarity=self.vocabulary.rarity,
            quick=self.quick,
            meaning=self.meaning,
            traits=np.array(self.traits),
            heads=self.heads,
        )

    @classmethod
    def load(cls, path: Path) -> Self:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as arrays:
            grams = arrays["grams"].tobytes().decode().split("\n")
            vocabulary = Vocabulary(grams, arrays["rarity"])
            traits = tuple(Trait(*pair) for pair in arrays["traits"].tolist())
            return cls(vocabulary, arrays["quick"], arrays["meaning"], traits, arrays["heads"])


def _probabilities(logits: Floats) -> Scores:
    odds = np.exp(logits - logits.max())
    return dict(zip(_LABELS, (odds / odds.sum()).tolist(), strict=True))
