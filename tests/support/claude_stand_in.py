"""Anthropic's Messages API on loopback, for the real SDK to talk to."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Says:
    """One response. `output` is sent as JSON, or as it is if it is a string."""

    output: object = ""
    stop_reason: str = "end_turn"
    status: int = 200
    delay: float = 0
    usage: dict = field(default_factory=lambda: {"input_tokens": 100, "output_tokens": 20})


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
        says = self.respond(asked)
        says = says if isinstance(says, Says) else Says(says)
        self._closing.wait(says.delay)
        text = says.output if isinstance(says.output, str) else json.dumps(says.output)
        message = {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": asked.model,
            "content": [{"type": "text", "text": text}] if text else [],
            "stop_reason": says.stop_reason,
            "usage": says.usage,
        }
        error = {"type": "error", "error": {"type": "api_error", "message": "As scripted"}}
        return says.status, json.dumps(message if says.status == 200 else error).encode()
