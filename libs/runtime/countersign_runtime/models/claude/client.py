"""The one place that talks to Anthropic. It never raises: every failure is a value."""

import asyncio
import json
import time
from functools import cache
from typing import Any

import anthropic
import structlog
from anthropic.types import Message, OutputConfigParam
from opentelemetry.trace import SpanKind, StatusCode
from pydantic import BaseModel, SecretStr, ValidationError

from countersign_contracts.base import now
from countersign_contracts.conversation import Step, Turn, Usage
from countersign_runtime.models.claude.calls import Call, Failure, Output, Result
from countersign_runtime.models.claude.prices import usage_of
from countersign_runtime.models.claude.settings import ClaudeSettings
from countersign_runtime.telemetry import metrics
from countersign_runtime.telemetry.tracing import tracer

log = structlog.get_logger(__name__)

# What the provider adds to a request for roles and structured output.
FRAMING_TOKENS = 500
# Leaves time to reply without the model before the gateway's watchdog acts.
REPLY_MARGIN_SECONDS = 2
# These refuse `effort`, and do not think unless asked. Every later model takes it.
_MODELS_WITHOUT_EFFORT = ("claude-haiku-4-5", "claude-sonnet-4-5", "claude-opus-4-1")

_STOPS = {
    "max_tokens": Failure.TRUNCATED,
    "model_context_window_exceeded": Failure.TRUNCATED,
    "refusal": Failure.REFUSAL,
    "schema_enforcement_failed": Failure.SCHEMA_NOT_ENFORCED,
}


class Claude:
    def __init__(self, settings: ClaudeSettings, key: SecretStr) -> None:
        self._settings = settings
        self._client = anthropic.AsyncAnthropic(
            api_key=key.get_secret_value(),
            base_url=settings.anthropic_base_url,
            # The SDK's retries obey any Retry-After, however long a customer has been waiting.
            max_retries=0,
        )

    async def ask(self, call: Call[Output], turn: Turn) -> Result[Output]:
        """Stays within the turn's tokens and time. Give it the turn with all its steps so far."""
        if any(step.failure == Failure.TIMEOUT for step in turn.steps):
            return Result(Failure.TIMEOUT, ())  # the customer has waited for it once already
        seconds_left = (turn.expires_at - now()).total_seconds() - REPLY_MARGIN_SECONDS
        return await self.ask_within(call, turn.tokens_left, seconds_left)

    async def ask_within(self, call: Call[Output], tokens: int, seconds: float) -> Result[Output]:
        deadline = time.monotonic() + min(seconds, self._settings.model_deadline_seconds)
        value, step = await self._attempt(call, call.model, tokens, deadline)
        fallback = self._settings.fallback_model
        # Another model would only hide a refusal, a bad key or a bad answer.
        if value is not Failure.UNAVAILABLE or fallback == "none":
            return Result(value, (step,))
        value, retry = await self._attempt(call, fallback, tokens - step.tokens, deadline)
        return Result(value, (step, retry.model_copy(update={"attempt": 2})))

    async def close(self) -> None:
        await self._client.close()

    async def _attempt(
        self, call: Call[Output], model: str, tokens: int, deadline: float
    ) -> tuple[Output | Failure, Step]:
        started = time.monotonic()
        value: Output | Failure = Failure.BUDGET_EXHAUSTED
        usage = None
        if most_input_tokens(call) + call.max_tokens <= tokens:
            value, usage = await self._traced(call, model, deadline - started)
        if isinstance(value, Failure):
            metrics.MODEL_FAILURES.labels(value).inc()
        step = Step(
            service=call.service,
            name=call.name,
            model=model,
            latency_ms=round(1000 * (time.monotonic() - started), 2),
            input=call.prompt,
            result={} if isinstance(value, Failure) else value.model_dump(mode="json"),
            usage=usage,
            failure=value if isinstance(value, Failure) else None,
        )
        return value, step

    async def _traced(
        self, call: Call[Output], model: str, seconds: float
    ) -> tuple[Output | Failure, Usage | None]:
        attributes: dict[str, str | int] = {
            "gen_ai.operation.name": "chat",
            "gen_ai.provider.name": "anthropic",
            "gen_ai.request.model": model,
            "gen_ai.request.max_tokens": call.max_tokens,
        }
        with tracer.start_as_current_span(
            f"chat {model}", None, SpanKind.CLIENT, attributes
        ) as span:
            value, usage = await self._send(call, model, seconds)
            if usage and not usage.estimated:
                span.set_attribute("gen_ai.usage.input_tokens", usage.input_tokens)
                span.set_attribute("gen_ai.usage.output_tokens", usage.output_tokens)
                metrics.TOKENS.labels(model, "input").inc(usage.input_tokens)
                metrics.TOKENS.labels(model, "output").inc(usage.output_tokens)
            if isinstance(value, Failure):
                span.set_attribute("error.type", value.value)
                span.set_status(StatusCode.ERROR)
            return value, usage

    async def _send(
        self, call: Call[Output], model: str, seconds: float
    ) -> tuple[Output | Failure, Usage | None]:
        try:
            async with asyncio.timeout(seconds):
                # Not `parse`, which ignores the stop reason and loses the usage when it raises.
                message = await self._client.messages.create(
                    model=model,
                    max_tokens=call.max_tokens,
                    # Not marked for caching: it is shorter than any model's minimum for that.
                    system=call.instructions,
                    messages=[{"role": "user", "content": call.prompt}],
                    output_config=_output_config(call.output, model),
                )
        except TimeoutError:
            log.warning("the model missed its deadline", model=model)
            most = most_input_tokens(call)
            return Failure.TIMEOUT, Usage(
                input_tokens=most, output_tokens=call.max_tokens, estimated=True
            )
        except (anthropic.AnthropicError, ValueError) as error:
            return _failure_of(error, model), None
        if not isinstance(message, Message) or not message.usage:
            log.warning("the provider's answer is not a message", model=model)
            return Failure.UNAVAILABLE, None
        return _output_of(message, call.output), usage_of(
            message.usage, model, self._settings.model_prices
        )


def most_input_tokens(call: Call[Output]) -> int:
    """No token is shorter than a byte, so this holds in any language."""
    sent = call.instructions + call.prompt + json.dumps(_schema(call.output))
    return len(sent.encode()) + FRAMING_TOKENS


def _output_config(output: type[BaseModel], model: str) -> OutputConfigParam:
    config: OutputConfigParam = {"format": {"type": "json_schema", "schema": _schema(output)}}
    if not any(name in model for name in _MODELS_WITHOUT_EFFORT):
        # Rather than turning thinking off, which each model spells differently and some refuse.
        config["effort"] = "low"
    return config


@cache
def _schema(output: type[BaseModel]) -> dict[str, Any]:
    return anthropic.transform_schema(output)


def _output_of(message: Message, output: type[Output]) -> Output | Failure:
    if message.stop_reason != "end_turn":
        return _STOPS.get(str(message.stop_reason), Failure.INVALID_OUTPUT)
    text = "".join(block.text for block in message.content or () if block.type == "text")
    if "\\u0000" in text:  # Postgres could not store it
        return Failure.INVALID_OUTPUT
    try:
        # The provider enforces the shape only; bounds are ours to check.
        return output.model_validate_json(text)
    except ValidationError:
        return Failure.INVALID_OUTPUT


def _failure_of(error: Exception, model: str) -> Failure:
    status = error.status_code if isinstance(error, anthropic.APIStatusError) else None
    if status in (401, 402, 403):
        log.error(
            "Anthropic refused ANTHROPIC_API_KEY: check the key and its credit", status=status
        )
        return Failure.BAD_KEY
    if status and status < 500 and status not in (408, 409, 429):
        log.error("Anthropic refused the request", model=model, reason=str(error)[:300])
        return Failure.BAD_REQUEST
    log.warning("the provider failed", model=model, status=status, error=type(error).__name__)
    return Failure.UNAVAILABLE
