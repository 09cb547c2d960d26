"""Anthropic's Messages API on loopback, for the real SDK to talk to."""

import json
import re
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

# Tokens that a model which thinks by default spends at each effort, on a hard day.
THINKING = {"low": 2000, "medium": 6000, "high": 12_000, "xhigh": 24_000, "max": 48_000}
CALL_TOKENS = 120 + THINKING["low"]
"""What a call to a default model uses, unless `Says.usage` is given."""
_THINKS_BY_DEFAULT = re.compile(r"claude-[a-z]+-5")
_HAS_NO_EFFORT = re.compile(r"claude-(haiku|sonnet)-4-5")
_CAN_DISABLE_THINKING = re.compile(r"claude-(haiku-|[a-z]+-4|(sonnet|opus)-5$)")


@dataclass
class Says:
    """One response. `output` is sent as JSON, or as it is if it is a string."""

    output: object = ""
    stop_reason: str = "end_turn"
    status: int = 200
    delay: float = 0
    usage: dict = field(default_factory=lambda: {"input_tokens": 100, "output_tokens": 20})
    """Before thinking, which is added to the output."""


@dataclass
class Asked:
    body: dict

    @property
    def model(self):
        return self.body["model"]

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def fields(self):
        """The names in the schema of the output, which tell one kind of call from another."""
        return set(self.body["output_config"]["format"]["schema"]["properties"])

    @property
    def thinking_tokens(self):
        turned_off = self.body.get("thinking", {}).get("type") in ("disabled", "between_tools")
        if turned_off or not _THINKS_BY_DEFAULT.match(self.model):
            return 0
        usual = "medium" if self.model in ("claude-haiku-5-5", "claude-opus-5-5") else "high"
        return THINKING[self.body["output_config"].get("effort", usual)]

    @property
    def has_unsupported_parameter(self):
        thinking = self.body.get("thinking", {}).get("type")
        return bool(
            ("effort" in self.body["output_config"] and _HAS_NO_EFFORT.match(self.model))
            or (thinking == "disabled" and not _CAN_DISABLE_THINKING.match(self.model))
            or (thinking == "between_tools" and not self.model.startswith("claude-sonnet-5-"))
            or (thinking == "enabled" and _THINKS_BY_DEFAULT.match(self.model))
        )


class ClaudeStandIn:
    """`respond` takes an `Asked`, and returns a `Says` or just the output."""

    def __init__(self, respond=lambda asked: Says(status=500)):
        self.respond, self.asked, self._closing = respond, [], threading.Event()
        stand_in = self

        class Messages(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_POST(self):
                asked = Asked(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
                status, body = stand_in._answer(asked)
                head = f"HTTP/1.1 {status} -\r\nContent-Type: application/json\r\n"
                head += f"Retry-After: 600\r\nContent-Length: {len(body)}\r\n\r\n"
                self.wfile.write(head.encode() + body)

        class Server(ThreadingHTTPServer):
            request_queue_size = 1024

            def handle_error(self, *_):
                pass  # a client that has given up

        self._server = Server(("127.0.0.1", 0), Messages)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.settings = {"anthropic_api_key": "a-test-key", "anthropic_base_url": self.url}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, asked):
        self.asked.append(asked)
        says = Says(status=400) if asked.has_unsupported_parameter else self.respond(asked)
        says = says if isinstance(says, Says) else Says(says)
        self._closing.wait(says.delay)
        message = _message(asked, says)
        error = {"type": "error", "error": {"type": "api_error", "message": "As scripted"}}
        return says.status, json.dumps(message if says.status == 200 else error).encode()


def _message(asked, says):
    text = says.output if isinstance(says.output, str) else json.dumps(says.output)
    stop_reason, tokens = says.stop_reason, asked.thinking_tokens + says.usage["output_tokens"]
    if tokens > asked.body["max_tokens"]:
        text, stop_reason, tokens = "", "max_tokens", asked.body["max_tokens"]
    thought = [{"type": "thinking", "thinking": "", "signature": "-"}] * bool(asked.thinking_tokens)
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": asked.model,
        "content": thought + [{"type": "text", "text": text}] * bool(text),
        "stop_reason": stop_reason,
        "usage": says.usage | {"output_tokens": tokens},
    }
