"""`countersign bench`"""

import click

from countersign_cli.output import json_option, print_rows
from countersign_cli.stack.scratch import scratch_stack

ROUNDS = 5
COLUMNS = ("p50_ms", "p95_ms", "turns_per_s", "cpu_ms_per_turn")


@click.command("bench")
@click.option("--guards", is_flag=True, help="Time the guards on hostile text instead.")
@json_option
def command(guards: bool, as_json: bool) -> None:
    """Time conversations on a keyless stack of its own, with default settings."""
    # Slow to load, and `--help` does not need them.
    if guards:
        from countersign_benchmarks.guards import guard_growth

        return print_rows(guard_growth(), as_json)
    from countersign_benchmarks.traffic import Traffic

    click.echo("Starting a scratch stack", err=True)
    with scratch_stack(rate_limited=True) as scratch:
        traffic = Traffic(scratch)
        for number in range(1, ROUNDS + 1):
            click.echo(f"Round {number} of {ROUNDS}", err=True)
            traffic.take_round()
    figures = traffic.figures()
    rows = [{"what": name} | dict.fromkeys(COLUMNS, "") | row for name, row in figures.items()]
    return print_rows([figures] if as_json else rows, as_json)
