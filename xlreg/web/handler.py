"""One request to the local server: its guards, and the files and answers that it may get.

A question's body is its message and then any file. The response is a line of JSON for each step,
a line with the answer's sizes, and then the answer's message and any file.
"""

import _thread
import json
import queue
import secrets
import select
import threading
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from pathlib import PurePath
from typing import Protocol

from xlreg.report.html.assets import policy_text
from xlreg.web.cancelling import CANCEL, Answer, Cancellable
from xlreg.web.files import MEDIA_TYPES, POLICY

# Above the page's own limit on a file, so that the page refuses first.
MOST_BYTES = 128 * 2**20
_HEADERS = {
    "Content-Security-Policy": policy_text(POLICY | {"frame-ancestors": "'none'"}),
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    # The page's address holds the token.
    "Referrer-Policy": "strict-origin",
    "Cache-Control": "no-store",
}
_NOT_OURS = "Use the whole address that xlreg open printed, or run xlreg open again."


class Question:
    """Passes from a request's thread to the main one. Steps and the answer come back as events."""

    def __init__(self, message: str, content: bytes | None) -> None:
        self.message, self.content = message, content
        self.events: queue.SimpleQueue[str | Answer] = queue.SimpleQueue()
        self._unwanted, self._ended = threading.Event(), threading.Event()

    def put_to(self, answerer: Cancellable) -> None:
        tell = self.events.put
        if answer := answerer.answer(self.message, self.content, tell, self._unwanted.is_set):
            tell(answer)
        self._ended.set()

    def withdraw(self) -> None:
        """Stops any work on it."""
        self._unwanted.set()
        while not self._ended.wait(0.02):
            _thread.interrupt_main(CANCEL)


class Served(Protocol):
    """What a request needs of its server."""

    host: str
    token: str
    questions: queue.SimpleQueue[Question]

    def file(self, name: str) -> bytes | None: ...

    def visit(self) -> AbstractContextManager[None]: ...


class Handler(BaseHTTPRequestHandler):
    server: Served  # type: ignore[assignment]
    # Seconds for which a sender may stall.
    timeout = 60
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        # Only ever a key, so that no request can name a path.
        name = self.path.partition("?")[0][1:] or "index.html"
        if not self._is_from_here():
            self._refuse(HTTPStatus.FORBIDDEN, _NOT_OURS)
        elif (content := self.server.file(name)) is None:
            self._refuse(HTTPStatus.NOT_FOUND, _NOT_OURS)
        else:
            self._send(HTTPStatus.OK, MEDIA_TYPES[PurePath(name).suffix], content)

    def do_POST(self) -> None:
        token = self.headers.get("X-Token", "").encode()
        action = {"/ask": self._ask, "/stay": self._stay}.get(self.path)
        if not (self._is_from_here() and secrets.compare_digest(token, self.server.token.encode())):
            self._refuse(HTTPStatus.FORBIDDEN, _NOT_OURS)
        elif action is None:
            self._refuse(HTTPStatus.NOT_FOUND, _NOT_OURS)
        else:
            with self.server.visit():
                action()

    def log_message(self, format: str, *args: object) -> None:
        """Logs nothing, since an address may hold the token."""

    def _is_from_here(self) -> bool:
        """Another site's page gives its own Origin, or its own Host if its name leads here."""
        host, origin = self.server.host, f"http://{self.server.host}"
        given = self.headers.get_all("Host"), self.headers.get_all("Origin", [origin])
        return given == ([host], [origin])

    def _stay(self) -> None:
        """Lasts as long as the page does."""
        self._start(HTTPStatus.OK, "text/plain")
        while not self._has_left(60):
            pass

    def _ask(self) -> None:
        if (question := self._read_question()) is None:
            return
        self.server.questions.put(question)
        try:
            self._start(HTTPStatus.OK, "application/octet-stream")
            self._relay(question)
        finally:
            question.withdraw()

    def _read_question(self) -> Question | None:
        """None, after a refusal."""
        with suppress(ValueError):
            size = int(self.headers.get("Content-Length", ""))
            if size > MOST_BYTES:
                reason = f"The limit is {MOST_BYTES >> 20} MB. Save only the table that you need."
                self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, reason)
                return None
            # Absent where no file follows the message.
            start = self.headers.get("X-Content-Start")
            if 0 <= (length := int(start or size)) <= size:
                message, content = self.rfile.read(length), self.rfile.read(size - length)
                if len(message) + len(content) == size:
                    return Question(message.decode(), content if start else None)
        self._refuse(HTTPStatus.BAD_REQUEST, "The request was damaged. Reload the page.")
        return None

    def _relay(self, question: Question) -> None:
        while not self._has_left(0):
            try:
                event = question.events.get(timeout=0.02)
            except queue.Empty:
                continue
            if isinstance(event, str):
                self._write_line({"step": event})
                continue
            message, content = event[0].encode(), event[1]
            sizes = {"message": len(message), "content": None if content is None else len(content)}
            self._write_line(sizes)
            self.wfile.write(message + (content or b""))
            return

    def _has_left(self, wait: float) -> bool:
        """The request has been read, so all that can still arrive is the connection's end."""
        return bool(select.select([self.connection], [], [], wait)[0])

    def _write_line(self, line: Mapping[str, object]) -> None:
        self.wfile.write(f"{json.dumps(line)}\n".encode())

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self._send(status, "text/plain; charset=utf-8", reason.encode())

    def _send(self, status: HTTPStatus, media_type: str, body: bytes) -> None:
        self._start(status, media_type, {"Content-Length": str(len(body))})
        self.wfile.write(body)

    def _start(
        self, status: HTTPStatus, media_type: str, more: Mapping[str, str] | None = None
    ) -> None:
        self.send_response(status)
        for name, value in {**_HEADERS, "Content-Type": media_type, **(more or {})}.items():
            self.send_header(name, value)
        self.end_headers()
