"""Serves the lab on this computer alone, and answers only the page that it has served."""

from __future__ import annotations

import secrets
from contextlib import suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from .answers import MAX_QUESTION, answer
from .page import lab_page


class LabServer(ThreadingHTTPServer):
    """Open `address` in a browser, and call `serve_forever`. Port 0 is any that is free."""

    def __init__(self, port: int = 0) -> None:
        if port not in range(65536):
            raise ValueError(f"a port is a number from 0 to 65535, not {port}")
        super().__init__(("127.0.0.1", port), _Handler)
        self.secret_path = f"/{secrets.token_urlsafe(16)}"
        self.hosts = [f"{name}:{self.server_port}" for name in ("127.0.0.1", "localhost")]
        self.address = f"http://{self.hosts[0]}{self.secret_path}"
        self.page = lab_page("server")


class _Handler(BaseHTTPRequestHandler):
    server: LabServer
    timeout, disable_nagle_algorithm = 30, True

    def handle(self) -> None:
        with suppress(ConnectionError):  # the page was closed before its answer came
            super().handle()

    def do_GET(self) -> None:
        if self._is_ours():
            self._send(self.server.page, "text/html")

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not self._is_ours():
            return
        if not length.isdecimal() or int(length) > MAX_QUESTION:
            return self.send_error(HTTPStatus.REQUEST_ENTITY_TOO_LARGE)
        question = self.rfile.read(int(length)).decode(errors="replace")
        self._send(answer(question), "application/json")

    def _is_ours(self) -> bool:
        """Check the secret, Host and Origin, since other sites can reach this port too."""
        host, path = self.headers.get("Host"), urlsplit(self.path).path
        origin = self.headers.get("Origin", f"http://{host}" if self.command == "GET" else "")
        has_token = secrets.compare_digest(path.encode(), self.server.secret_path.encode())
        if has_token and host in self.server.hosts and origin == f"http://{host}":
            return True
        self.send_error(HTTPStatus.FORBIDDEN, explain="Open the address that gradwalk lab printed")
        return False

    def _send(self, text: str, kind: str) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", f"{kind}; charset=utf-8")
        self.send_header("Content-Length", str(len(content := text.encode())))
        self.send_header("Cache-Control", "no-store")
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_: object) -> None:
        pass
