"""Reads cases from YAML. Every refusal names the file, the line and the cause."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from zoneinfo import ZoneInfo

import click
import yaml
from pydantic import ValidationError
from pydantic_core import to_json

from countersign_contracts.base import now
from countersign_contracts.language import LANGUAGES
from countersign_contracts.money import to_minor
from countersign_contracts.requests import Request
from countersign_evals.cases import Case, Form
from countersign_evals.casting import cast
from countersign_refunds.orders.importing.json_lines import read_orders
from countersign_refunds.orders.importing.products.record import ProductRecord
from countersign_refunds.orders.importing.reading import Reading
from countersign_runtime.text.files import decode

SHIPPED = Path(__file__).with_name("cases")


class _Loader(yaml.SafeLoader):
    """Leaves every value as text: YAML would make `no` a boolean and 12.10 a float."""

    yaml_implicit_resolvers = {"<": yaml.SafeLoader.yaml_implicit_resolvers["<"]}


def read_cases(path: Path) -> list[Case]:
    cases: dict[str, Case] = {}
    for file in sorted(path.rglob("*.y*ml")) if path.is_dir() else [path]:
        for node, case in _read(file):
            if cases.setdefault(case.id, case) is not case:
                raise _refusal(file, node, f"the id {case.id!r} is used twice")
    if not cases:
        raise click.ClickException(f"{path} holds no case. Cases are lists in .yaml files.")
    return list(cases.values())


def _read(file: Path) -> Iterator[tuple[yaml.Node, Case]]:
    try:
        loader = _Loader(decode(file.read_bytes()))
        if (root := loader.get_single_node()) is None:
            return
        if not isinstance(root, yaml.SequenceNode):
            raise _refusal(file, root, "expected a list of cases, each beginning with `- id:`")
        for node in root.value:
            yield node, _case(file, node, loader.construct_object(node, deep=True))
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise click.ClickException(f"{file}, line {line}: {error.problem}") from None
    except (yaml.YAMLError, ValueError) as error:
        raise click.ClickException(f"{file}: {error}") from None


def _case(file: Path, node: yaml.Node, fields: object) -> Case:
    try:
        case = Case.model_validate(fields)
    except ValidationError as error:
        # A misspelt key is also a missing one, and the misspelling is the better clue.
        first = min(error.errors(), key=lambda problem: problem["type"] == "missing")
        # Pydantic names each member of a union too, as `literal[...]` and the like.
        key = next(
            (p for p in reversed(first["loc"]) if isinstance(p, str) and "[" not in p), "case"
        )
        cause = "unknown key" if first["type"] == "extra_forbidden" else first["msg"]
        raise _refusal(file, _node_at(node, first["loc"]), f"{key}: {cause}") from None
    try:
        if case.language not in LANGUAGES:
            raise ValueError(f"language: there is no catalog for {case.language!r}")
        filled = cast(case, 0, now())
        for form in (*(filled.case.waiting or ()), *_expected_forms(filled.case)):
            Request.model_validate(form.body)
        for order in filled.every_order:
            list(read_orders([to_json(order).decode()], Reading(ZoneInfo("UTC"))))
        for product in case.products:
            ProductRecord.model_validate(product).to_product()
        for turn in case.turns:
            for amount in (case.most_owed, turn.amount or 0, turn.due):
                to_minor(amount, case.currency)
    except ValueError as error:
        raise _refusal(file, node, str(error).removeprefix("line 1: ")) from None
    return case.model_copy(update={"group": case.group or file.stem})


def _expected_forms(case: Case) -> list[Form]:
    return [form for turn in case.turns for form in (*turn.wanted, turn.form) if form]


def _node_at(node: yaml.Node, path: Sequence[str | int]) -> yaml.Node:
    for part in path:
        if isinstance(node, yaml.MappingNode):
            node = next((value for key, value in node.value if key.value == part), node)
        elif isinstance(node, yaml.SequenceNode) and isinstance(part, int):
            node = node.value[part]
    return node


def _refusal(file: Path, node: yaml.Node, cause: str) -> click.ClickException:
    return click.ClickException(f"{file}, line {node.start_mark.line + 1}: {cause}")
