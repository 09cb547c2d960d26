"""`pytest -s` prints the figures that the docs give."""

import pytest

from tests.retriever.quality import assert_quality


@pytest.mark.parametrize(
    ("name", "least_right", "most_mistakes"),
    [
        ("demo", 55, 1),
        ("bike_share", 28, 0),
        ("bike_share_chatty", 8, 0),
        ("payroll", 27, 0),
        ("payroll_chatty", 9, 0),
        ("vet", 37, 1),
        # Fit no weight to these: they show how the defaults do on other help centers.
        ("storage", 33, 1),
        ("driving", 46, 3),
        ("instruments", 33, 4),
        ("marina", 41, 2),
        ("optician", 30, 5),
    ],
)
async def test_the_default_gate_answers_most_questions_and_few_wrongly(
    harness, name, least_right, most_mistakes
):
    await assert_quality(harness, name, least_right, most_mistakes)
