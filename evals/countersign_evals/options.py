"""The options that `eval` and `calibrate` share."""

from pathlib import Path

import click

_PATH = click.Path(exists=True, path_type=Path)

cases_option = click.option(
    "--cases", type=_PATH, help="A YAML file of cases, or a folder of them."
)
articles_option = click.option("--articles", type=_PATH, help="A help center. [the demo's]")
policy_option = click.option("--policy", type=_PATH, help="A refund policy. [the demo's]")
