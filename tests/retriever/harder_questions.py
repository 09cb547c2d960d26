"""More development sets, for whoever changes the gate. Name this file to run it."""

import pytest

from tests.retriever.quality import assert_quality


@pytest.mark.parametrize(
    ("name", "least_right", "most_mistakes"),
    [("broadband", 29, 1), ("gym", 30, 1), ("ferry", 31, 2), ("photos", 30, 2)],
)
async def test_the_default_gate_seldom_falls_for_a_near_miss(
    harness, name, least_right, most_mistakes
):
    await assert_quality(harness, name, least_right, most_mistakes)
