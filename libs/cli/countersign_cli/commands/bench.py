"""`countersign bench`"""

from typing import Any

import click

from countersign_cli.bench.floor_setup import running_floor
from countersign_cli.bench.payouts import approving
from countersign_cli.bench.shop import BenchShop
from countersign_cli.bench.timing import call, measure, runs_needed
from countersign_cli.output import json_option, print_rows
from countersign_cli.stack.scratch import scratch_stack


@click.command("bench")
@click.option("--guards", is_flag=True, help="Time the guards on hostile text instead.")
@json_option
def command(guards: bool, as_json: bool) -> None:
    """Time a scratch stack, keyless, against a floor that is measured in the same run."""
    if guards:
        from countersign_cli.bench.guards import guard_growth  # it loads parts of four services

        print_rows(guard_growth(), as_json)
        return
    figures: dict[str, Any] = {}
    _say("Starting a scratch stack")
    with scratch_stack() as scratch:
        shop = BenchShop(scratch.stack)
        _say("Timing the floor")
        with running_floor(scratch) as url:
            figures["floor"] = measure(lambda n: call(url, "", {"message": n}), 400, 1600)
        _say("Timing order status, answers and payouts")
        figures["order_status"] = measure(shop.ask_about_an_order, 300, 800)
        figures["answer"] = measure(shop.ask_a_question, 200, 400)
        with approving(scratch, shop, shop.open_refunds(runs_needed(100, 200))) as approve:
            figures["decision_to_payout"] = measure(approve, 100, 200)
    print_rows([figures] if as_json else _compared(figures), as_json)


def _compared(figures: dict[str, Any]) -> list[dict[str, Any]]:
    floor = figures["floor"]
    return [
        {
            "what": name,
            **measured,
            "times the floor's p50": f"{measured['p50_ms'] / floor['p50_ms']:.1f}",
            "share of its rate": f"{measured['turns_per_s'] / floor['turns_per_s']:.2f}",
        }
        for name, measured in figures.items()
    ]


def _say(text: str) -> None:
    click.echo(text, err=True)
