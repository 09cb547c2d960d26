"""`countersign calibrate`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click
from pydantic_core import to_json

from countersign_cli.client import Stack
from countersign_cli.output import json_option, print_rows
from countersign_evals.options import articles_option, cases_option, policy_option

if TYPE_CHECKING:
    from countersign_evals.calibration import Sample


@click.command("calibrate")
@cases_option
@articles_option
@policy_option
@click.option("--decisions", is_flag=True, help="Use the running stack's reviewed drafts instead.")
@click.option(
    "--token",
    envvar="COUNTERSIGN_REVIEWER_TOKEN",
    show_envvar=True,
    help="A reviewer's token, for --decisions.",
)
@click.option(
    "--max-wrong",
    type=click.FloatRange(0, 1),
    default=0.05,
    show_default=True,
    help="The share of what a gate passes that may be wrong.",
)
@json_option
def command(
    cases: Path | None,
    articles: Path | None,
    policy: Path | None,
    decisions: bool,
    token: str | None,
    max_wrong: float,
    as_json: bool,
) -> None:
    """Show coverage against wrong answers at each threshold, and recommend settings."""
    if decisions and (cases or articles or policy):
        raise click.UsageError("--decisions takes no cases, articles or policy.")
    gates = _from_decisions(token) if decisions else _from_cases(cases, articles, policy)
    if not any(gates.values()):
        raise click.ClickException(
            "No draft has been decided yet. Set COUNTERSIGN_REVIEW_DRAFTS=all for a while."
            if decisions
            else "No case outside the holdout was answered or expects a route."
        )
    for setting, samples in gates.items():
        _print_sweep(setting, samples, max_wrong, as_json)


def _from_decisions(token: str | None) -> dict[str, list["Sample"]]:
    from countersign_evals.calibration import from_drafts
    from countersign_evals.shop import Reviewer

    if not token:
        raise click.UsageError("--decisions needs a token in COUNTERSIGN_REVIEWER_TOKEN.")
    return from_drafts(Reviewer(Stack.current(), token).every("/v1/drafts"))


def _from_cases(
    path: Path | None, articles: Path | None, policy: Path | None
) -> dict[str, list["Sample"]]:
    from countersign_evals.calibration import OPEN_GATES, from_cases
    from countersign_evals.case_files import SHIPPED, read_cases
    from countersign_evals.playing import play_all
    from countersign_evals.shop import Stock, open_shop

    cases = [case for case in read_cases(path or SHIPPED) if not case.holdout]
    stock = Stock.read(articles, policy)
    click.echo(f"Starting a stack with its gates open, for {len(cases)} conversations", err=True)
    with open_shop(stock, keyless=True, **OPEN_GATES) as lead:
        plays = play_all(cases, lead, stock.zone)
    if broken := next((played for played in plays if played.error), None):
        raise click.ClickException(f"{broken.cast.case.id}: {broken.error}")
    return from_cases(plays)


def _print_sweep(setting: str, samples: list["Sample"], max_wrong: float, as_json: bool) -> None:
    from countersign_evals.calibration import FEWEST_PASSED, recommend, sweep

    points = sweep(samples)
    best = recommend(points, max_wrong)
    if as_json:
        advice = {"setting": setting, "recommended": best.threshold if best else None}
        click.echo(to_json(advice | {"samples": len(samples), "sweep": points}))
        return
    click.echo(f"{setting}, over {len(samples)} samples")
    rows = (
        {"threshold": f"{p.threshold:.2f}", "coverage": f"{p.coverage:.0%}", "wrong": p.wrong}
        for p in points
    )
    print_rows(rows, as_json=False)
    click.echo(
        f"Recommended: {setting}={best.threshold:g}\n"
        if best
        else f"No threshold passes {FEWEST_PASSED} samples with at most {max_wrong:.0%} wrong.\n"
    )
