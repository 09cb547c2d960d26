"""Learns a model from examples."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from countersign_classifier.examples import Example
from countersign_classifier.labels import Label
from countersign_classifier.model import Floats, Model
from countersign_classifier.ngrams import Vocabulary
from countersign_classifier.wording import neutral

INVERSE_PENALTY = 20
EMBEDDING_WEIGHT = 1.5


def train(examples: Sequence[Example], embed: Callable[[Sequence[str]], Floats]) -> Model:
    texts = [neutral(example.text) for example in examples]
    targets = [list(Label).index(example.label) for example in examples]
    vocabulary = Vocabulary.learn(texts)
    grams = _gram_matrix(vocabulary, texts)
    meanings = sparse.csr_array(EMBEDDING_WEIGHT * embed(texts))
    full = _fit(sparse.hstack([grams, meanings], format="csr"), targets)
    full[len(vocabulary.grams) : -1] *= EMBEDDING_WEIGHT
    return Model(vocabulary, full, quick=_fit(grams, targets))


def _gram_matrix(vocabulary: Vocabulary, texts: Sequence[str]) -> sparse.csr_array:
    columns, weights = zip(*map(vocabulary.weigh, texts), strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    return sparse.csr_array(
        (np.concatenate(weights), [column for row in columns for column in row], starts),
        shape=(len(texts), len(vocabulary.grams)),
    )


def _fit(features: sparse.csr_array, targets: list[int]) -> Floats:
    regression = LogisticRegression(C=INVERSE_PENALTY, class_weight="balanced", max_iter=500)
    with threadpool_limits(1):
        regression.fit(features, targets)
    weights = np.vstack([regression.coef_.T, regression.intercept_])
    return np.ascontiguousarray(weights, dtype=np.float32)
