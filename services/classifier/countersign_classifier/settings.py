"""The classifier's settings."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from countersign_classifier.routing.decision import Thresholds
from countersign_classifier.routing.local_model.embedder import EmbedderSettings
from countersign_runtime.models.claude.settings import ClaudeSettings
from countersign_runtime.settings import ServiceSettings


class ClassifierSettings(ServiceSettings, EmbedderSettings, ClaudeSettings):
    classifier_examples: Path | None = None
    """A folder of the shop's own labelled messages, learnt beside the ones that ship."""
    injection: Literal["block", "flag"] = "block"
    vip_to_person: bool = True
    ask_claude_below: float = Field(0.6, ge=0, le=1)
    min_route_confidence: float = Field(Thresholds.route, ge=0, le=1)
    min_search_confidence: float = Field(Thresholds.search, ge=0, le=1)
    p1_below_confidence: float = Field(Thresholds.p1, ge=0, le=1)

    @property
    def thresholds(self) -> Thresholds:
        return Thresholds(
            self.min_route_confidence, self.min_search_confidence, self.p1_below_confidence
        )
