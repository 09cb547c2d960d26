"""Checks the variables of this environment against what the services would accept."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from difflib import get_close_matches
from importlib import import_module

import click

from countersign_cli import deployed
from countersign_cli.doctor.findings import Finding
from countersign_cli.stack import jaeger_server
from countersign_cli.stack.wiring import Wiring, fresh_secrets
from countersign_contracts.topology import ServiceName
from countersign_runtime.settings import PREFIX, ServiceSettings, load

_OF_THE_COMMAND_LINE = {
    "COUNTERSIGN_CONDA_CHANNEL",
    "COUNTERSIGN_HOME",
    "COUNTERSIGN_REFUNDS_PORT",
    jaeger_server.SWITCH,
    deployed.CHAT_URL,
    deployed.SHARED_TOKEN,
    *map(deployed.token_variable, ServiceName),
    *map(deployed.url_variable, ServiceName),
}


def check_settings(environment: Mapping[str, str]) -> list[Finding]:
    kinds = {service: _settings_of(service) for service in ServiceName}
    known = _OF_THE_COMMAND_LINE | {
        str(field.validation_alias or PREFIX + name).upper()
        for kind in kinds.values()
        for name, field in kind.model_fields.items()
    }
    found = [*_unknown(environment, known), *_invalid(environment, kinds)]
    return found or [Finding("ok", "settings", "Every variable is known and valid.")]


def _settings_of(service: ServiceName) -> type[ServiceSettings]:
    """The fullest of the classes that its `app` knows is the one that it loads."""
    names = vars(import_module(f"countersign_{service}.app")).values()
    kinds = [each for each in names if isinstance(each, type) and issubclass(each, ServiceSettings)]
    return max(kinds, key=lambda kind: len(kind.model_fields))


def _unknown(environment: Mapping[str, str], known: set[str]) -> Iterator[Finding]:
    # Without the prefix, which would make every two names look alike.
    endings = {name.removeprefix(PREFIX): name for name in known}
    for name in sorted(environment):
        if name.upper().startswith(PREFIX) and name.upper() not in known:
            near = get_close_matches(name.upper().removeprefix(PREFIX), endings, 1, 0.7)
            fix = f"Did you mean {endings[near[0]]}?" if near else "Unset it."
            yield Finding("wrong", "settings", f"{name} is not a setting, so it is ignored.", fix)


def _invalid(
    environment: Mapping[str, str], kinds: Mapping[ServiceName, type[ServiceSettings]]
) -> Iterator[Finding]:
    """What `up` or a deployment would supply is filled in with stand-ins."""
    ports = dict.fromkeys(ServiceName, 1)
    wiring = Wiring(fresh_secrets(), ports, ports, nats_port=1, postgres_port=1)
    own = {name: value for name, value in environment.items() if value}
    mistakes = []
    try:
        jaeger_server.is_wanted(environment)
    except click.ClickException as error:
        mistakes.append(error.message)
    for service, kind in kinds.items():
        with _as_environment(wiring.environment(service, own, demo=False) | own):
            try:
                load(kind)
            except SystemExit as refusal:
                mistakes.append(str(refusal).removeprefix("Invalid settings: "))
    for mistake in dict.fromkeys(mistakes):
        yield Finding("wrong", "settings", mistake, "Correct it, or unset it.")


@contextmanager
def _as_environment(variables: Mapping[str, str]) -> Iterator[None]:
    before = dict(os.environ)
    os.environ.clear()
    os.environ.update(variables)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)
