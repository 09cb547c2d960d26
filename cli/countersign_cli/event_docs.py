"""The events, described from the topology: for programs in AsyncAPI 3, and for people."""

from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

from pydantic.json_schema import models_json_schema

from countersign_contracts.base import Event
from countersign_contracts.topology import CHANNELS, Channel

Schema = dict[str, Any]

_SCHEMAS = "#/components/schemas/"
_HEADERS = {
    "type": "object",
    "properties": {
        "Nats-Msg-Id": {"type": "string", "description": "The event's id."},
        "traceparent": {"type": "string", "description": "W3C trace context."},
    },
}
_INTRODUCTION = """\
# Events

<!-- Generated: countersign asyncapi --markdown > docs/events.md -->

The services talk through these NATS subjects. `countersign asyncapi` prints the same as an
AsyncAPI 3 document.

Every event is JSON with an `id`, a `version` and an `occurred_at`. One replica of each consumer
gets it at least once; every running replica of a watcher gets it at most once. A field marked `?`
may be left out, and unknown fields are ignored.
"""


def asyncapi_document() -> Schema:
    channels, operations, messages = {}, {}, {}
    for channel in CHANNELS:
        name, subject = channel.event.__name__, channel.subject
        messages[name] = {"name": name, "payload": {"$ref": _SCHEMAS + name}}
        if channel.stream:
            messages[name]["headers"] = _HEADERS
        channels[subject] = {
            "address": subject,
            "description": _storage(channel),
            "messages": {name: {"$ref": f"#/components/messages/{name}"}},
        }
        for verb, action, services in (
            ("publishes", "send", channel.publishers),
            ("consumes", "receive", channel.consumers),
            ("watches", "receive", channel.watchers),
        ):
            for service in services:
                operations[f"{service}.{verb}.{subject}"] = {
                    "action": action,
                    "channel": {"$ref": f"#/channels/{subject}"},
                    "tags": [{"name": service.value}],
                }
    return {
        "asyncapi": "3.0.0",
        "info": {"title": "Countersign events", "version": version("countersign-support")},
        "defaultContentType": "application/json",
        "channels": channels,
        "operations": operations,
        "components": {"messages": messages, "schemas": _schemas()},
    }


def events_page() -> str:
    schemas = _schemas()
    lines = [
        _INTRODUCTION,
        "| Subject | Published by | Consumed by | Watched by |",
        "|---" * 4 + "|",
    ]
    for channel in CHANNELS:
        link = f"[`{channel.subject}`](#{channel.subject.replace('.', '')})"
        services = map(", ".join, (channel.publishers, channel.consumers, channel.watchers))
        lines.append(_row(link, *services))
    for channel in CHANNELS:
        name = channel.event.__name__
        lines += ["", f"## {channel.subject}", "", f"`{name}`. {_storage(channel)}"]
        lines += _details(schemas[name], without=Event.model_fields)
    lines += ["", "## Shared types"]
    for name in sorted(schemas.keys() - {channel.event.__name__ for channel in CHANNELS}):
        lines += ["", f"### {name}", *_details(schemas[name])]
    return "\n".join(lines)


def _schemas() -> dict[str, Schema]:
    _, found = models_json_schema(
        [(channel.event, "validation") for channel in CHANNELS], ref_template=_SCHEMAS + "{model}"
    )
    return dict(found["$defs"])


def _storage(channel: Channel) -> str:
    return f"Kept in the stream {channel.stream}." if channel.stream else "Not stored."


def _details(schema: Schema, without: Iterable[str] = ()) -> list[str]:
    lines = ["", schema["description"]] if "description" in schema else []
    if "properties" not in schema:
        return [*lines, "", f"One of {_type(schema)}."]
    rows = [
        _row(f"`{name}`{'' if name in schema.get('required', ()) else '?'}", _type(field))
        for name, field in schema["properties"].items()
        if name not in without
    ]
    return [*lines, "", "| Field | Type |", "|---|---|", *rows] if rows else lines


def _type(schema: Schema) -> str:
    match schema:
        case {"$ref": reference}:
            name = reference.removeprefix(_SCHEMAS)
            return f"[{name}](#{name.lower()})"
        case {"anyOf": choices} | {"oneOf": choices}:
            return " or ".join(map(_type, choices))
        case {"enum": values}:
            return ", ".join(f"`{value}`" for value in values)
        case {"const": value}:
            return f"`{value}`"
        case {"items": dict(item)}:
            return f"list of {_type(item)}"
        case {"additionalProperties": dict(item)}:
            return f"map to {_type(item)}"
    return str(schema.get("format") or schema.get("type", "anything"))


def _row(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
