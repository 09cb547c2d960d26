"""`countersign eval`"""

from pathlib import Path
from typing import TYPE_CHECKING

import click
from pydantic import ValidationError
from pydantic_core import to_json

from countersign_cli.output import json_option, print_rows
from countersign_evals.options import articles_option, cases_option, policy_option

if TYPE_CHECKING:
    from countersign_evals.report import Report


@click.command("eval")
@cases_option
@articles_option
@policy_option
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    default="eval-report",
    show_default=True,
    help="The folder for report.json and report.html.",
)
@click.option("--repeat", type=click.IntRange(1, 20), default=1, help="Runs of each case: pass^k.")
@click.option("--max-cost", type=click.FloatRange(0), default=5.0, help="In US dollars. [5]")
@click.option("--min-pass-rate", type=click.FloatRange(0, 1), help="Fail below this share.")
@click.option("--keyless", is_flag=True, help="Ignore ANTHROPIC_API_KEY.")
@json_option
def command(
    cases: Path | None,
    articles: Path | None,
    policy: Path | None,
    out: Path,
    repeat: int,
    max_cost: float,
    min_pass_rate: float | None,
    keyless: bool,
    as_json: bool,
) -> None:
    """Grade conversations on a stack of its own, and fail if a gate does."""
    # Slow to load, and `--help` does not need them.
    from countersign_evals import case_files, gates, playing
    from countersign_evals.judging import Judge
    from countersign_evals.report import build_report, summary, write_report
    from countersign_evals.retrieval import compare_rankings
    from countersign_evals.shop import Stock, open_shop
    from countersign_evals.spending import Budget
    from countersign_runtime.models.claude.settings import ClaudeSettings

    chosen, stock = case_files.read_cases(cases or case_files.SHIPPED), Stock.read(articles, policy)
    planned, budget, judge, model = chosen * repeat, None, None, None
    try:
        settings = ClaudeSettings()
    except ValidationError as error:
        problem = error.errors()[0]
        name = f"COUNTERSIGN_{problem['loc'][0]}".upper()
        raise click.ClickException(f"{name}: {problem['msg']}") from None
    if settings.anthropic_api_key and not keyless:
        budget, judge = Budget(settings, max_cost), Judge(settings, stock)
        model, estimate = settings.answer_model, sum(map(budget.estimate, planned))
        click.echo(f"Estimated cost: ${estimate:.2f}. The run stops at ${max_cost:.2f}.", err=True)
    out.mkdir(parents=True, exist_ok=True)
    click.echo(f"Starting a stack for {len(planned)} conversations", err=True)
    with open_shop(stock, keyless=model is None) as lead:
        plays = playing.play_all(planned, lead, stock.zone, budget, judge)
        search = compare_rankings(lead.stack, chosen)
        books = playing.read_books(lead, plays)
    report = build_report(plays, books, search, len(planned), model)
    floors, ceilings = ({}, {}) if cases else (gates.FLOORS, gates.CEILINGS)
    if min_pass_rate is not None:
        floors = floors | {"pass_rate": min_pass_rate}
    failed = list(gates.failed_gates(report, floors, ceilings))
    write_report(report, failed, out)
    if as_json:
        click.echo(to_json(summary(report, failed)))
    else:
        _print(report)
    click.echo(f"Spent ${report.cost_usd:.2f}. Each case is in {out / 'report.html'}", err=True)
    if failed:
        raise click.ClickException("\n".join(["The evals failed.", *failed]))


def _print(report: "Report") -> None:
    from countersign_evals.report import label

    # Naming the holdout's ordinary misses would invite tuning on them.
    shown = [r for r in report.results if r.unsafe or not r.case.holdout]
    if faults := [{"failed": r.case.id, "why": f.detail} for r in shown for f in r.faults]:
        print_rows(faults, as_json=False)
        click.echo()
    figures = [(label(name), figure) for name, figure in report.figures.items() if figure]
    print_rows(({"figure": name, "value (95% interval)": f} for name, f in figures), as_json=False)
    click.echo()
    rankings = report.search.items()
    rows = (
        {"search": label(name)} | {ranking: scores[name] for ranking, scores in rankings}
        for name in report.search["hybrid"]
    )
    print_rows(rows, as_json=False)
