"""`countersign stats`"""

from collections.abc import Iterator
from typing import Any

import click

from countersign_approvals.console.formats import dollars, duration, percent
from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows
from countersign_contracts.money import format_money
from countersign_contracts.topology import APPROVALS


@click.command("stats")
@click.option("--days", type=click.IntRange(1, 366), default=30, help="UTC days, today included.")
@json_option
def command(days: int, as_json: bool) -> None:
    """Print the dashboard's figures."""
    stats = Stack.current().call(APPROVALS, "GET", "/stats", params={"days": days})
    rows = ({f"last {days} days": name, "value": value} for name, value in _figures(stats))
    print_rows([stats] if as_json else rows, as_json)


def _figures(stats: dict[str, Any]) -> Iterator[tuple[str, str]]:
    yield "Conversations", f"{stats['conversations']:,} ({stats['turns']:,} messages)"
    yield "Answered by the agent", percent(stats["answered_share"])
    yield "Handed to a person", percent(stats["handed_off_share"])
    for reason, count in stats["handoff_reasons"].items():
        yield f"  {reason.replace('_', ' ')}", f"{count:,}"
    yield "Injection attempts", f"{stats['blocked_attempts']:,}"
    for kind, queue in stats["waiting"].items():
        median, oldest = duration(queue["median_seconds"]), duration(queue["oldest_seconds"])
        yield (
            f"{kind.title()} waiting",
            f"{queue['now']:,} (oldest: {oldest}; median wait: {median})",
        )
    refunded = [
        format_money(minor, currency) for currency, minor in stats["refunded_minor"].items()
    ]
    yield "Refunded", ", ".join(refunded) or "nothing"
    yield "Model cost for each conversation", dollars(stats["cost_per_conversation_usd"])
    yield "Tokens today", f"{stats['budget']['used_today']:,} of {stats['budget']['per_day']:,}"
    for unanswered in stats["unanswered_questions"]:
        yield f"Not answered ({unanswered['asked']}×)", unanswered["question"][:100]
