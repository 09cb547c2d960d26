"""The `countersign` command."""

import pkgutil
from importlib import import_module
from typing import Any

import click

from countersign_cli import commands


class _Commands(click.Group):
    """Imports only the command that is run, so that none waits for another's libraries."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = pkgutil.iter_modules(commands.__path__)
        return sorted(module.name.replace("_", "-") for module in modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        module = import_module(f"{commands.__name__}.{cmd_name.replace('-', '_')}")
        command: click.Command = module.command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as `| head` expects
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            raise click.ClickException(f"{where}{error.strerror or error}") from error
        except UnicodeError as error:
            raise click.ClickException(f"The input is not valid UTF-8: {error}") from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="countersign-support")
def main() -> None:
    """A customer-support agent that cannot move money on its own.

    Start with `countersign up`. Every command finds its stack through COUNTERSIGN_HOME.
    """
