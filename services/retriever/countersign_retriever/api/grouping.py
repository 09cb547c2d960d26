"""Groups customers' questions for the dashboard."""

from typing import Annotated

from fastapi import APIRouter
from pydantic import BaseModel, Field

from countersign_contracts.base import Text
from countersign_contracts.figures import MOST_QUESTIONS, QUOTED_CHARACTERS
from countersign_retriever.ranking.grouping import Grouper


class Questions(BaseModel):
    texts: list[Annotated[Text, Field(max_length=QUOTED_CHARACTERS)]] = Field(
        max_length=MOST_QUESTIONS
    )


def grouping_routes(grouper: Grouper) -> APIRouter:
    router = APIRouter()

    @router.post("/question-groups")
    async def group_questions(questions: Questions) -> list[list[int]]:
        """Each group is of positions in `texts`, and starts with its most typical question."""
        return await grouper.group(questions.texts)

    return router
