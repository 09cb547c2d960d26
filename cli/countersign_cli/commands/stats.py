"""`countersign stats`"""

from collections.abc import Iterator
from typing import Any

import click

from countersign_approvals.console.formats import dollars, duration, percent, span
from countersign_approvals.figures import wording
from countersign_approvals.figures.money import WHOLES, Part
from countersign_approvals.queue.queue_items import NOUNS
from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows
from countersign_contracts.figures import MOST_DAYS
from countersign_contracts.money import format_money
from countersign_contracts.requests import Method
from countersign_contracts.topology import APPROVALS


@click.command("stats")
@click.option("--days", type=click.IntRange(1, MOST_DAYS), default=30, help="Today included.")
@json_option
def command(days: int, as_json: bool) -> None:
    """Print the dashboard's figures."""
    stats = Stack.current().call(APPROVALS, "GET", "/stats", params={"days": days})
    rows = ({f"last {days} days": name, "value": value} for name, value in _figures(stats))
    print_rows([stats] if as_json else rows, as_json)


def _figures(stats: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Days run from midnight in", stats["time_zone"]
    yield from _conversations(stats)
    yield from _waits(stats)
    yield from _money(stats)
    yield from _messages(stats)
    for group in stats["unanswered_questions"]:
        yield f"Needs an article ({group['asked']}×)", " ".join(group["question"].split())[:100]
    if not stats["question_groups"]["by_meaning"]:
        yield "Questions are grouped", "only by their words: the retriever did not answer"


def _conversations(stats: dict[str, Any]) -> Iterator[tuple[str, str]]:
    total = stats["conversations"]
    yield "Conversations", f"{total:,}"
    for state, count in stats["states"].items():
        share = f" ({percent(count / total)})" if total else ""
        yield wording.STATES[state][0], f"{count:,}{share}"
        for reason in stats["reasons"]:
            if reason["state"] == state:
                yield f"  {reason['says']}", f"{reason['count']:,}"


def _waits(stats: dict[str, Any]) -> Iterator[tuple[str, str]]:
    waits = stats["first_reply"] | {"decision": stats["decision"]}
    for by, (name, _) in wording.WAITS.items():
        median, most = span(waits[by]["median_seconds"]), span(waits[by]["p90_seconds"])
        count = waits[by]["count"]
        yield name, f"median {median}; 90% within {most}; of {count:,}" if count else "none"
    yield wording.AWAITED[0], f"{waits['awaited']:,}"
    for kind, queue in stats["waiting"].items():
        oldest = duration(queue["oldest_seconds"])
        yield f"{NOUNS[kind].title()}s in the queue now", f"{queue['now']:,} (oldest: {oldest})"


def _money(stats: dict[str, Any]) -> Iterator[tuple[str, str]]:
    for account in stats["money"]:
        currency = account["currency"]
        name = "Store credit" if account["method"] == Method.STORE_CREDIT else "Money"
        for part, minor in account["minor"].items():
            label = wording.MONEY[part][0]
            if part == Part.APPROVED or part in WHOLES[Part.APPROVED]:
                yield f"{name} in {currency}: {label.lower()}", format_money(minor, currency)
            elif minor:
                yield f"  {label}", format_money(minor, currency)
    if not stats["money"]:
        yield "Money approved", "none"


def _messages(stats: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Messages", f"{stats['turns']:,}"
    for reason, count in stats["handoff_reasons"].items():
        yield f"  To a person: {reason.replace('_', ' ')}", f"{count:,}"
    for rating, count in stats["ratings"].items():
        yield wording.MESSAGES[rating][0], f"{count:,}"
    yield "Injection attempts", f"{stats['blocked_attempts']:,}"
    yield "Model cost for each conversation", dollars(stats["cost_per_conversation_usd"])
    yield "Tokens today", f"{stats['budget']['used_today']:,} of {stats['budget']['per_day']:,}"
