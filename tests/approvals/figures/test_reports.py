"""Waits, unanswered questions, and the figures in the terminal."""

import html
import re
from datetime import date
from types import SimpleNamespace

import pytest
from click.testing import CliRunner
from sqlalchemy import func, select

from countersign_approvals.console.formats import span
from countersign_approvals.console.plots import plot, round_durations, round_numbers
from countersign_cli.commands import stats as stats_command
from countersign_contracts.topology import GATEWAY
from countersign_gateway.api import figures as figure_routes
from tests.approvals.figures.stories import (
    IN_REVIEW,
    OFF_TOPIC,
    SUGGESTED,
    Support,
    about,
    answer,
    handoff,
)
from tests.retriever import helpers as retriever
from tests.support import eventually


async def test_a_persons_wait_runs_from_the_handoff_to_their_first_words(harness, monkeypatch):
    support = await Support.start(harness)
    talk = await support.talk().say("Do you ship?", answer())
    await support.let_pass("5 hours")
    await talk.say("A person, please", handoff("asked_for_person"))
    await support.let_pass("2 hours")
    ticket = await support.item_of("tickets", talk.id)
    for text in ("Hello.", "Still there?"):
        await support.post(f"{ticket}/reply", text=text)
        await talk.hears(lambda message, text=text: message["text"] == text)
        await support.let_pass("1 hour")
    await support.talk().say("Do you repair?", handoff("no_answer"))
    await support.settle(await support.approved(5050), "to_send", by_hand_minor=5050)
    await harness.settled()

    stats = await support.stats()

    replies = stats["first_reply"]
    assert (replies["agent"]["count"], replies["person"]["count"], replies["awaited"]) == (2, 1, 1)
    assert replies["person"]["median_seconds"] // 3600 == 2
    assert replies["agent"]["p90_seconds"] < 3600

    stack = SimpleNamespace(call=lambda *_, **__: stats)
    monkeypatch.setattr(stats_command.Stack, "current", lambda: stack)
    printed = " ".join(CliRunner().invoke(stats_command.command).output.split())
    assert "Resolved by the agent 0 (0%) Finished by a person 0 (0%) Waiting 2 (100%)" in printed
    assert "A person's first reply median 2 h" in printed
    assert "still to send $50.50 Left to the shop $50.50" in printed


async def test_questions_are_grouped_by_meaning_and_by_words_without_the_retriever(harness):
    searcher = await retriever.start(harness)
    support = await Support.start(harness, retriever=searcher)
    twice = await support.talk().say("Do you offer gift wrapping?", SUGGESTED)
    await twice.say("do you offer  gift wrapping?", handoff("no_answer"))
    await support.talk().say("Can my order be gift wrapped?", handoff("answer_unfaithful"))
    await (await support.talk().say("Is gift wrap available?", answer())).rate("not_helpful")
    checked = await support.talk().say("Is there a student discount?", IN_REVIEW)
    await support.post(f"{await support.item_of('drafts', checked.id)}/decision", action="approve")
    await checked.hears(lambda message: message["outcome"] == "answered")
    await checked.rate("not_helpful")
    # None of these calls for an article.
    await (await support.talk().say("Do you ship?", SUGGESTED)).rate("helpful")
    await (await support.talk().say("Where is A-1?", about("A-1"))).rate("not_helpful")
    await support.talk().say("That didn't help", SUGGESTED)
    await support.talk().say("Who won the match?", OFF_TOPIC)

    wrapping, discount = (await support.stats())["unanswered_questions"]

    assert (wrapping["asked"], wrapping["rated_badly"]) == (3, 1)
    assert (discount["question"], discount["asked"]) == ("Is there a student discount?", 1)
    page = html.unescape((await support.get("/console/dashboard")).text)
    assert "/console/admin/articles/new?title=Is+there+a+student+discount%3F" in page
    largest = re.search(r'href="(/console/dashboard/questions/[^"]+)">3 conversations', page)[1]
    assert len(await support.rows(largest)) == 3

    await searcher.stop()
    page = (await support.get("/console/dashboard/questions")).text
    assert all(each in page for each in ("4 groups", "The retriever did not answer"))
    assert "The retriever did not answer" in (await support.get("/console/dashboard")).text


async def test_an_empty_shop_has_a_dashboard_and_a_wrong_address_gets_a_page(harness):
    support = await Support.start(harness)

    assert "0 conversations" in (await support.get("/console/dashboard", days=366)).text
    assert "ends before" in (await support.get("/console/dashboard/messages?page=9")).text
    for wrong in (
        "conversations?state=happy",
        "conversations?reason=%00",
        "conversations?day=0001-01-01",
        "messages?page=0",
        "money?currency=XYZ&part=sent",
        "questions/nothing",
    ):
        refused = await support.approvals.public.get(f"/console/dashboard/{wrong}")
        assert (refused.status_code, "<html" in refused.text) == (404, True), wrong


async def test_counting_that_takes_too_long_is_refused_and_stops_in_postgres(harness, monkeypatch):
    async def count_forever(db, *_):
        await db.execute(select(func.pg_sleep(600)))

    async def postgres_is_idle():
        busy = "SELECT pid FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
        return not await harness.sql(GATEWAY, f"{busy} AND datname = current_database()")

    support = await Support.start(harness)
    with monkeypatch.context() as slow:
        slow.setattr(figure_routes.states, "count", count_forever)
        slow.setattr(figure_routes, "COUNTING_SECONDS", 0.5)
        refused = await support.approvals.public.get("/console/dashboard")

    assert (refused.status_code, "shorter period" in refused.text) == (422, True)
    await eventually(postgres_is_idle)
    assert (await support.stats())["conversations"] == 0


@pytest.mark.parametrize(
    ("seconds", "written"),
    [(0.034, "0.034 s"), (2.46, "2.5 s"), (59.7, "1 min"), (7140, "1 h 59 min"), (86460, "1 d")],
)
def test_a_wait_is_written_to_two_units(seconds, written):
    assert span(seconds) == written


def test_bars_are_to_the_scale_of_their_axis():
    days = {date(2026, 1, 1): {"a": 30, "b": 45}, date(2026, 1, 2): {"a": 0, "b": None}}
    series = {"a": "A", "b": "B"}

    stacked = plot(series, days, str, round_numbers())
    nested = plot(series, days, span, round_durations(), stacked=False)

    assert stacked.ticks == [(100, "0"), (75, "20"), (50, "40"), (25, "60"), (0, "80")]
    assert [(bar.top, bar.height) for bar in stacked.columns[0].bars] == [
        (62.5, 37.5),
        (6.25, 56.25),
    ]
    assert (nested.ticks[-1], nested.columns[0].bars[1].top) == ((0, "45 s"), 0)
    assert not stacked.columns[1].bars
