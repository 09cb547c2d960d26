"""`pytest -s` prints the figures that the docs give."""

import pytest

from tests.retriever.quality import assert_quality


@pytest.mark.parametrize(
    ("name", "least_right", "most_mistakes"),
    [
        ("demo", 52, 2),
        ("bike_share", 25, 0),
        ("bike_share_chatty", 6, 0),
        ("payroll", 27, 0),
        ("payroll_chatty", 6, 0),
        ("vet", 37, 1),
        # Never tune on these: they show how the defaults do on help centers they have not seen.
        ("storage", 30, 1),
        ("driving", 36, 3),
    ],
)
async def test_the_default_gate_answers_most_questions_and_few_wrongly(
    harness, name, least_right, most_mistakes
):
    await assert_quality(harness, name, least_right, most_mistakes)
