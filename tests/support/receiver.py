"""Any outside service that just takes JSON, on loopback."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Receiver:
    """`received` has the path and body of each accepted request. `refuse` picks those to fail."""

    def __init__(self):
        self.received, self.headers = [], []
        self.refuse = lambda path, body: None
        self.answer = b""
        receiver = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                raw = self.rfile.read(int(self.headers["Content-Length"]))
                body = json.loads(raw) if "json" in self.headers["Content-Type"] else raw
                if not (status := receiver.refuse(self.path, body)):
                    receiver.received.append((self.path, body))
                    receiver.headers.append(self.headers)
                self.send_response(status or 200)
                self.end_headers()
                self.wfile.write(receiver.answer)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
