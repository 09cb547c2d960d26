"""What a message says on its own, before any rule is applied to it."""

from dataclasses import dataclass, field

from countersign_classifier.routing.labels import Label, Scores, acts, total
from countersign_classifier.routing.splitting import Span
from countersign_classifier.routing.traits import TraitScores
from countersign_contracts.clauses import Clause


@dataclass(frozen=True)
class Part:
    """A clause, and its scores."""

    span: Span
    scores: Scores
    asked: bool = False
    """It ends in a question mark."""

    def as_clause(self) -> Clause:
        return Clause(**self.span._asdict(), acts=acts(self.scores, asked=self.asked))


@dataclass(frozen=True)
class Reading:
    scores: Scores
    """Of the message as a whole."""
    parts: tuple[Part, ...] = ()
    names_order: bool = False
    has_number: bool = False
    """One that may be an order's, or as well a postcode or an error's."""
    has_amount: bool = False
    traits: TraitScores = field(default_factory=dict)

    def strongest(self, labels: tuple[Label, ...]) -> float:
        """The most that these score together, in any clause or in the whole."""
        return max(total(each, labels) for each in (self.scores, *(p.scores for p in self.parts)))
