"""Serves the page to a browser on this computer, until its last page closes."""

import os
import queue
import secrets
import socketserver
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from xlreg.page.manual import MANUAL_FOLDER
from xlreg.web.cancelling import Answerer, Cancellable
from xlreg.web.files import page_files
from xlreg.web.handler import Handler, Question

# Seconds to wait for the first page, and for another after the last one, as in a reload.
FIRST_WAIT, LAST_WAIT = 600.0, 8.0


class PageServer(socketserver.ThreadingTCPServer):
    """Listens from the moment it is made. Raises OSError if the port is taken."""

    daemon_threads = True
    # On Windows this would let two programs share the port.
    allow_reuse_address = os.name != "nt"
    # A browser asks for many modules at once.
    request_queue_size = 64

    def __init__(self, port: int = 0) -> None:
        self._files = page_files()
        super().__init__(("127.0.0.1", port), Handler)
        self.host = f"127.0.0.1:{self.server_address[1]}".removesuffix(":80")
        self.token = secrets.token_urlsafe(32)
        self.address = f"http://{self.host}/?token={self.token}"
        self.questions: queue.SimpleQueue[Question] = queue.SimpleQueue()
        self._visits: set[object] = set()
        self._deadline = time.monotonic() + FIRST_WAIT

    def serve(self, session: Answerer) -> None:
        """Has the session answer one question at a time. Call it on the main thread."""
        answerer = Cancellable(session)
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()
        try:
            while self._visits or time.monotonic() < self._deadline:
                with suppress(queue.Empty):
                    self.questions.get(timeout=0.25).put_to(answerer)
        finally:
            self.shutdown()

    def file(self, name: str) -> bytes | None:
        """The file at this address below the page's own, if there is one."""
        if not name.startswith(MANUAL_FOLDER):
            return self._files.get(name)
        # Imported here, so that the page starts no later for it.
        from xlreg.web.manual.rendering import manual_files

        return manual_files().get(name)

    @contextmanager
    def visit(self) -> Iterator[None]:
        """Keeps the server alive."""
        self._visits.add(visit := object())
        try:
            yield
        finally:
            self._deadline = time.monotonic() + LAST_WAIT
            self._visits.remove(visit)

    def handle_error(self, request: object, client_address: object) -> None:
        """A page may close at any moment, which is no fault."""
        if not isinstance(fault := sys.exception(), OSError):
            print(f"A request failed. {type(fault).__name__}: {fault}", file=sys.stderr)
