"""The trained model: a regression over n-grams and one over meanings, held as plain arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Self

import numpy as np
from numpy.typing import NDArray

from countersign_classifier.routing.labels import Label, Scores
from countersign_classifier.routing.local_model.ngrams import Vocabulary
from countersign_classifier.routing.traits import Trait, TraitScores

Floats = NDArray[np.float32]

# Chosen by cross-validation, so that a score of 0.8 is right about four times in five.
WEIGHT_OF_GRAMS, WEIGHT_OF_MEANING, WEIGHT_OF_MEANING_ALONE = 0.6, 8, 11
_LABELS = tuple(Label)


@dataclass(frozen=True)
class Model:
    """Each matrix of weights has a column for each label, and a row for each feature."""

    vocabulary: Vocabulary
    quick: Floats
    """Over n-grams, with the bias last: cheap enough for every clause of a long message."""
    remembered: Floats
    """The examples' embeddings."""
    meaning: Floats
    """Over the likeness to each of those."""
    traits: tuple[Trait, ...]
    heads: Floats
    """Over n-grams and then the embedding, with a column for each of `traits` instead."""

    def score(self, texts: Sequence[str], embeddings: Floats) -> list[Scores]:
        by_grams = np.array([self._by_grams(text) for text in texts])
        logits = WEIGHT_OF_GRAMS * by_grams + WEIGHT_OF_MEANING * self._by_meaning(embeddings)
        return list(map(_probabilities, logits))

    def score_meaning(self, embeddings: Floats) -> list[Scores]:
        """For a language with no examples, where a familiar n-gram is a coincidence."""
        return list(map(_probabilities, WEIGHT_OF_MEANING_ALONE * self._by_meaning(embeddings)))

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

    def _by_meaning(self, embeddings: Floats) -> Floats:
        return likeness(embeddings, self.remembered) @ self.meaning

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
            remembered=self.remembered,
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
            named = {name: arrays[name] for name in ("quick", "remembered", "meaning", "heads")}
            return cls(vocabulary, traits=traits, **named)


def likeness(some: Floats, others: Floats) -> Floats:
    """A Gaussian kernel, for rows of unit length. In place, because in training it is large."""
    cosines = some @ others.T
    cosines -= 1
    np.exp(cosines, out=cosines)
    return cosines


def _probabilities(logits: Floats) -> Scores:
    odds = np.exp(logits - logits.max())
    return dict(zip(_LABELS, (odds / odds.sum()).tolist(), strict=True))
