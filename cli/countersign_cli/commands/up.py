"""`countersign up`"""

import click

from countersign_cli.home import Home


@click.command("up")
@click.option(
    "--port",
    type=click.IntRange(1, 65534),
    default=8000,
    show_default=True,
    metavar="N",
    help="The gateway's port. Approvals takes N+1.",
)
@click.option("--empty", is_flag=True, help="Make this a real shop's home: no demo, now or later.")
def command(port: int, empty: bool) -> None:
    """Run the whole stack on this machine, until Ctrl-C."""
    from countersign_cli.stack import launch  # slow to load, and `--help` does not need it

    launch.run(Home.current(), port, demo=not empty)
