"""Runs a query over plain dicts: pages their lists, wraps their amounts and counts the points."""

from datetime import datetime
from decimal import Decimal
from functools import cache

from graphql import (
    GraphQLError,
    InlineFragmentNode,
    get_argument_values,
    get_named_type,
    is_leaf_type,
    parse,
    validate,
)

from tests.support.shopify.schema import load

LARGEST_PAGE = 250
PROTECTED_FIELDS = {"email", "emailAddress", "firstName", "lastName", "phone", "address1"}


def denied(message):
    return GraphQLError(message, extensions={"code": "ACCESS_DENIED"})


@cache
def checked(query):
    document = parse(query)
    return document, validate(load()[0], document)


def requested_points(document, variables):
    """The documented price, where a connection costs its full length. Shopify charges less."""
    schema, [operation] = load()[0], document.definitions

    def price(selections, parent, size):
        total = 0
        for node in selections.selections:
            if isinstance(node, InlineFragmentNode):
                kind = schema.type_map[node.type_condition.name.value]
                total += price(node.selection_set, kind, size)
                continue
            field = parent.fields[node.name.value]
            if is_leaf_type(kind := get_named_type(field.type)) or kind.name == "PageInfo":
                continue
            given = {each.name.value: each.value for each in node.arguments or ()}
            first, ids = (_value(given.get(name), variables) for name in ("first", "ids"))
            own = 2 if kind.name.endswith("Connection") else 10 if parent.name == "Mutation" else 1
            times = len(ids) if ids else size if node.name.value == "nodes" else 1
            total += times * (own + price(node.selection_set, kind, int(first or 1)))
        return total

    return price(operation.selection_set, schema.get_root_type(operation.operation), 1)


def _value(node, variables):
    if node is None:
        return None
    return variables.get(node.name.value) if node.kind == "variable" else node.value


def actual_points(data):
    if isinstance(data, dict):
        return 1 + sum(actual_points(part) for name, part in data.items() if name != "pageInfo")
    return sum(map(actual_points, data)) if isinstance(data, list) else 0


def resolve(source, info, **arguments):
    """The context is the shop. A callable in a dict is called with the field's arguments."""
    shop, kind = info.context, get_named_type(info.return_type).name
    _check_access(shop, info, kind)
    if info.parent_type.name in ("QueryRoot", "Mutation"):
        value = shop.answer(info.field_name, arguments, _idempotency_key(info))
    elif callable(value := source.get(info.field_name)):
        value = value(**arguments)
    if kind.endswith("Connection"):
        return _page(value or [], **arguments)
    if kind == "MoneyBag" and value is not None:
        # Nothing may read the shop's own currency, which need not be the customer's.
        return {"presentmentMoney": {"amount": value}}
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%dT%H:%M:%SZ}"
    return str(value) if isinstance(value, Decimal) else value


def _check_access(shop, info, kind):
    granted = shop.scopes | {scope.replace("write_", "read_") for scope in shop.scopes}
    needed = load()[1].get(info.field_name if info.parent_type.name == "Mutation" else kind)
    if info.field_name == "refundCreate":
        needed = {"write_orders"}
    if needed and not needed & granted:
        scopes = " or ".join(f"`{scope}`" for scope in sorted(needed))
        raise denied(f"Access denied for {info.field_name} field. Required access: {scopes}.")
    if shop.protected_data_level < 1 and kind in ("Order", "Customer"):
        raise denied(f"This app is not approved to access the {kind} object.")
    if shop.protected_data_level < 2 and info.field_name in PROTECTED_FIELDS:
        raise denied(f"This app is not approved to use the {info.field_name} field.")


def _idempotency_key(info):
    for directive in info.field_nodes[0].directives or ():
        if directive.name.value == "idempotent":
            definition = info.schema.get_directive("idempotent")
            return get_argument_values(definition, directive, info.variable_values)["key"]
    return None


def _page(items, first=None, after=None, **_):
    """An item may bring its own `cursor`, for a list that changes while it is paged."""
    if first is None or not 0 < first <= LARGEST_PAGE:
        raise GraphQLError(f"You must provide `first`, of at most {LARGEST_PAGE}.")
    placed = [(item.get("cursor", f"{n:09}"), item) for n, item in enumerate(items)]
    rest = [(cursor, item) for cursor, item in placed if not after or cursor > after]
    end = rest[:first][-1][0] if rest else None
    return {
        "nodes": [item for _, item in rest[:first]],
        "pageInfo": {"hasNextPage": len(rest) > first, "endCursor": end},
    }
