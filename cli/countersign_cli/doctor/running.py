"""Checks a running stack, through each service's internal port."""

from collections.abc import Callable, Iterator

import click

from countersign_cli.client import Stack
from countersign_cli.commands.dead_letters import letters_of
from countersign_cli.doctor.findings import Finding
from countersign_contracts.topology import APPROVALS, GATEWAY, REFUNDS, RETRIEVER, ServiceName
from countersign_runtime.store.schema import NOT_MIGRATED

_SEE_THE_LOG = "Check that it runs and that its address and token are right; its log says more."


def check_running(stack: Stack) -> Iterator[Finding]:
    for service in ServiceName:
        try:
            readiness = list(_readiness(stack, service))
            yield from readiness
            if all(found.status == "ok" for found in readiness):
                yield from _dead_letters(stack, service)
                if service in _CONTENTS:
                    yield _CONTENTS[service](stack)
                if service is REFUNDS:
                    yield from _shop(stack)
                if service is GATEWAY:
                    yield from _mail_servers(stack)
        except click.ClickException as error:
            yield Finding("wrong", service, error.message, _SEE_THE_LOG)


def _readiness(stack: Stack, service: ServiceName) -> Iterator[Finding]:
    states = stack.readiness(service)
    failing = {name: state for name, state in states.items() if state != "ok"}
    for name, state in failing.items():
        if state == NOT_MIGRATED:
            fix = f"Run `python -m countersign_{service} migrate` as the database's owner."
        elif "no consumer" in state:
            fix = "Set up the broker's streams again: restart `countersign up`, or run `release`."
        else:
            fix = f"Check that {name} runs, and that {service} has its address and password."
        yield Finding("wrong", service, f"{name}: {state}.", fix)
    if not failing:
        migrated = " Its database is migrated." if "postgres" in states else ""
        yield Finding("ok", service, f"Ready, with {', '.join(states)}.{migrated}")


def _dead_letters(stack: Stack, service: ServiceName) -> Iterator[Finding]:
    if count := sum(1 for _ in letters_of(stack, service)):
        fix = "See why with `countersign dead-letters list`, mend the cause, then `retry`."
        yield Finding("wrong", "dead letters", f"{service} has {count}.", fix)


def _mail_servers(stack: Stack) -> Iterator[Finding]:
    for protocol, trouble in stack.call(GATEWAY, "GET", "/mail-servers").items():
        if trouble:
            fix = "Check its address, and its password or OAuth2 settings: see docs/email.md."
            yield Finding("wrong", protocol, f"{trouble}.", fix)
        else:
            yield Finding("ok", protocol, "The gateway can use this mail server.")


def _policy(stack: Stack) -> Finding:
    policy = stack.call(REFUNDS, "GET", "/policy")
    if policy["toml"] is None:
        return Finding("wrong", "policy", "None is set.", "Run `countersign policy set FILE`.")
    return Finding("ok", "policy", f"Version {policy['version']}.")


def _shop(stack: Stack) -> Iterator[Finding]:
    for found in stack.call(REFUNDS, "GET", "/shop/check", timeout=180):
        yield Finding("ok" if found["ok"] else "wrong", "shop", found["text"], found["fix"] or None)


def _reviewers(stack: Stack) -> Finding:
    people = [each for each in stack.call(APPROVALS, "GET", "/reviewers") if not each["disabled"]]
    if not people:
        fix = "Run `countersign reviewers add NAME --role lead`."
        return Finding("wrong", "reviewers", "Nobody can decide a refund.", fix)
    return Finding("ok", "reviewers", f"{len(people)} enabled.")


def _articles(stack: Stack) -> Finding:
    # A search gives the nearest articles however far they are, so any words will do.
    if not stack.call(RETRIEVER, "POST", "/articles/search", json={"text": "refund"})["articles"]:
        fix = "Run `countersign articles import PATH`."
        return Finding("wrong", "articles", "There are none to answer from.", fix)
    return Finding("ok", "articles", "The help center can be searched.")


_CONTENTS: dict[ServiceName, Callable[[Stack], Finding]] = {
    REFUNDS: _policy,
    APPROVALS: _reviewers,
    RETRIEVER: _articles,
}
