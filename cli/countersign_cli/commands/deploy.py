"""`countersign deploy`. Its modules are slow to load, and `--help` does not need them."""

from pathlib import Path

import click

folder_argument = click.argument(
    "folder", type=click.Path(exists=True, file_okay=False, path_type=Path), default="deploy"
)


@click.group("deploy")
def command() -> None:
    """Prepare a deployment in containers. FOLDER holds compose.yaml (default: deploy)."""


@command.command()
@folder_argument
def init(folder: Path) -> None:
    """Make missing secrets, and write each container's settings and NATS's permissions.

    Run it again after changing settings.env. It never replaces a secret.
    """
    from countersign_cli.deployment.files import write_files

    write_files(folder)
    click.echo(f"Wrote {folder / 'secrets'}. Keep a copy of its secrets.json somewhere safe.")


@command.command("rotate-key")
@folder_argument
def rotate_key(folder: Path) -> None:
    """Give approvals a new signing key. Refunds accepts the old one too."""
    from countersign_cli.deployment.files import write_files
    from countersign_cli.deployment.keys import Keys

    Keys(folder / "secrets").rotate_signing_key()
    write_files(folder)
    click.echo("Made a new signing key. Recreate refunds first, and then approvals.")


@command.command("forget-old-keys")
@folder_argument
def forget_old_keys(folder: Path) -> None:
    """Have refunds accept only the current signing key."""
    from countersign_cli.deployment.files import write_files
    from countersign_cli.deployment.keys import Keys

    Keys(folder / "secrets").forget_old_keys()
    write_files(folder)
    click.echo("Only the current signing key is left. Recreate refunds.")


@command.command()
def release() -> None:
    """Set up streams and roles, and migrate. Compose runs this before the services."""
    from countersign_cli.deployment.release import run

    run()
    click.echo("The streams and the databases are up to date.")
