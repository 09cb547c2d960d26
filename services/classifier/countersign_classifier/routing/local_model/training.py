"""Learns a model from examples."""

from collections import Counter
from collections.abc import Callable, Sequence
from zlib import crc32

import numpy as np
from scipy import linalg, sparse
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from countersign_classifier.routing.labels import Label
from countersign_classifier.routing.local_model.examples import Example
from countersign_classifier.routing.local_model.model import Floats, Model, likeness
from countersign_classifier.routing.local_model.ngrams import Vocabulary
from countersign_classifier.routing.normalizing import bare, neutral
from countersign_classifier.routing.traits import TOPIC, VALUES, Trait, implied

INVERSE_PENALTY = 20
EMBEDDING_WEIGHT = 1.5
RIDGE = 0.05
MOST_REMEMBERED = 12_000
"""Examples. Fitting their meanings takes four bytes for each pair of them."""
# A sample of the routes' examples is enough for the traits, and keeps training short.
IMPLIED_ONE_IN = 3


def train(examples: Sequence[Example], embed: Callable[[Sequence[str]], Floats]) -> Model:
    texts = [bare(neutral(example.text)) for example in examples]
    labels = {row: label for row, (label, _) in enumerate(examples) if isinstance(label, Label)}
    routed, targets = list(labels), [list(Label).index(label) for label in labels.values()]
    vocabulary = Vocabulary.learn(texts)
    grams = _gram_matrix(vocabulary, texts)
    meanings = embed(texts)
    both = sparse.hstack([grams, sparse.csr_array(EMBEDDING_WEIGHT * meanings)], format="csr")
    traits, heads = _fit_heads(examples, both)
    heads[len(vocabulary.grams) : -1] *= EMBEDDING_WEIGHT
    # Fitted apart, so that the embedding still serves where the words are unknown.
    remembered, meaning = _fit_meaning(meanings[routed], targets)
    return Model(vocabulary, _fit(grams[routed], targets), remembered, meaning, traits, heads)


def _fit_meaning(embeddings: Floats, targets: list[int]) -> tuple[Floats, Floats]:
    """Kernel ridge regression. It errs a fifth less often than a logistic one."""
    kept = np.linspace(0, len(targets) - 1, min(len(targets), MOST_REMEMBERED)).round().astype(int)
    remembered, labels = embeddings[kept], [targets[row] for row in kept]
    balance = _balance(labels)
    with threadpool_limits(1):
        kernel = likeness(remembered, remembered)
        kernel[np.diag_indices_from(kernel)] += [RIDGE / balance[label] for label in labels]
        # It is symmetric, and transposed it is factored without a copy.
        factors = linalg.cho_factor(kernel.T, overwrite_a=True, check_finite=False)
        wanted = np.eye(len(Label), dtype=np.float32)[labels]
        return remembered, linalg.cho_solve(factors, wanted, check_finite=False)


def _fit_heads(
    examples: Sequence[Example], features: sparse.csr_array
) -> tuple[tuple[Trait, ...], Floats]:
    traits, heads = [], []
    for name in (TOPIC, *VALUES):
        taught = {
            row: value for row, example in enumerate(examples) if (value := _teaches(example, name))
        }
        values = sorted(set(taught.values()))
        if len(values) > 1:
            traits += [Trait(name, str(value)) for value in values]
            heads.append(_fit(features[list(taught)], [values.index(v) for v in taught.values()]))
    return tuple(traits), np.hstack(heads)


def _teaches(example: Example, trait: str) -> str | None:
    label, text = example
    if isinstance(label, Trait):
        return label.value if label.name == trait else None
    # By its text, not its place, so that adding an example does not change the whole sample.
    return implied(label, trait) if crc32(text.encode()) % IMPLIED_ONE_IN == 0 else None


def _gram_matrix(vocabulary: Vocabulary, texts: Sequence[str]) -> sparse.csr_array:
    columns, weights = zip(*map(vocabulary.weigh, texts), strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    return sparse.csr_array(
        (np.concatenate(weights), [column for row in columns for column in row], starts),
        shape=(len(texts), len(vocabulary.grams)),
    )


def _balance(targets: list[int]) -> dict[int, float]:
    """Only half way: a rare label is heard, and what is unfamiliar leans to the broad ones."""
    counts = Counter(targets)
    return {target: (len(targets) / len(counts) / n) ** 0.5 for target, n in counts.items()}


def _fit(features: sparse.csr_array, targets: list[int]) -> Floats:
    regression = LogisticRegression(C=INVERSE_PENALTY, class_weight=_balance(targets), max_iter=500)
    with threadpool_limits(1):
        regression.fit(features, targets)
    weights = np.vstack([regression.coef_.T, regression.intercept_])
    if weights.shape[1] == 1:  # of two classes, scikit-learn scores only the second
        weights = np.hstack([np.zeros_like(weights), weights])
    return np.ascontiguousarray(weights, dtype=np.float32)
