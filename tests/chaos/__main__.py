import asyncio
import logging
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import click

from tests.chaos import broker
from tests.chaos.checks import CHECKS
from tests.chaos.providers import PROVIDERS
from tests.chaos.run import Options, run

POSITIVE = click.IntRange(min=1)


@click.command(context_settings={"show_default": True})
@click.option("--seed", default=Options.seed)
@click.option("--provider", default=Options.provider, type=click.Choice(list(PROVIDERS)))
@click.option("--refunds", default=Options.refunds, type=POSITIVE, help="Requests of any kind.")
@click.option("--faults", default=Options.faults, type=POSITIVE)
@click.option("--replicas", default=Options.replicas, type=POSITIVE, help="Of each service.")
@click.option("--nodes", default=Options.nodes, type=POSITIVE, help="Of NATS.")
@click.option("--gap", default=Options.gap, help="Seconds from one fault to the next.")
@click.option("--minutes", default=Options.minutes, type=float, help="Then wind down early.")
def main(**options):
    """Breaks a stack of its own under traffic. Exits 0 only if every promise held."""
    logging.getLogger("nats").setLevel(logging.CRITICAL)  # it logs every retry with a traceback
    folder, started = Path(tempfile.mkdtemp(prefix="countersign-chaos-")), time.monotonic()

    def report(text):
        click.echo(f"{time.monotonic() - started:5.0f} s  {text}")

    report(f"Starting in {folder}, which is kept if the run fails")
    report(broker.version_of(broker.program_for(options["nodes"], report)))
    result = asyncio.run(run(Options(**options), folder, report))
    report("Finished")
    _summarise(result)
    if result.violations:
        sys.exit(1)
    shutil.rmtree(folder)


def _summarise(result):
    found = result.evidence
    for title, counts in {
        "faults": result.faults,
        "requests": Counter(approval["status"] for approval in found.approvals),
        "journeys": Counter(journey.kind for journey in found.journeys.values()),
        "messages": Counter(turn["outcome"] for turn in found.turns),
        "tickets": Counter(ticket["reason"] for ticket in found.tickets),
        "client retries": result.retries,
    }.items():
        parts = ", ".join(f"{name}: {times}" for name, times in counts.most_common())
        click.echo(f"{counts.total()} {title} ({parts})")
    click.echo(f"{len(found.provider_refunds)} provider refunds")
    click.echo(f"{len(found.done)} tasks done, {len(found.received)} returns received")
    click.echo(f"{result.model_calls} model calls\n")
    for name, cases in ({check.__name__: [] for check in CHECKS} | result.violations).items():
        click.echo(f"{len(cases):5}  {name.replace('_', ' ')}")
        for case in cases[:10]:
            click.echo(f"         {case}")


if __name__ == "__main__":
    main()
