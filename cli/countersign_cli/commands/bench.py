"""`countersign bench`"""

import time
from typing import Any

import click

from countersign_cli.bench.floor_setup import running_floor
from countersign_cli.bench.payouts import approving
from countersign_cli.bench.shop import BenchShop
from countersign_cli.bench.timing import WARM_UP, Measurement, call
from countersign_cli.output import json_option, print_rows
from countersign_cli.stack.scratch import scratch_stack

ROUNDS = 5
PAYOUTS = 20, 40
"""In each round: one at a time, and then many at once."""
SETTLING_SECONDS = 0.7
"""What one measurement leaves to do, such as a payout's notices, must not slow the next."""


@click.command("bench")
@click.option("--guards", is_flag=True, help="Time the guards on hostile text instead.")
@json_option
def command(guards: bool, as_json: bool) -> None:
    """Time a scratch stack, keyless, against a floor that is measured in the same run."""
    if guards:
        from countersign_cli.bench.guards import guard_growth  # it loads parts of four services

        print_rows(guard_growth(), as_json)
        return
    _say("Starting a scratch stack")
    with scratch_stack() as scratch, running_floor(scratch) as url:
        shop = BenchShop(scratch.stack)
        waiting = shop.open_refunds(WARM_UP + ROUNDS * sum(PAYOUTS))
        with approving(scratch, shop, waiting) as approve:
            measurements = {
                "floor": Measurement(lambda n: call(url, "", {"message": n}), 100, 500),
                "order_status": Measurement(shop.ask_about_an_order, 60, 240),
                "answer": Measurement(shop.ask_a_question, 40, 100),
                "decision_to_payout": Measurement(approve, *PAYOUTS),
            }
            for measurement in measurements.values():
                measurement.warm_up()
            for number in range(1, ROUNDS + 1):
                _say(f"Round {number} of {ROUNDS}")
                for measurement in measurements.values():
                    measurement.take_round()
                    time.sleep(SETTLING_SECONDS)
    figures = {name: measurement.figures for name, measurement in measurements.items()}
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
