"""A way to a test's own Neo4j that the test can cut, or freeze as a stopped server or a dead network would."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit

COMMIT = b"\x00\x02\xb0\x12"
"""The Bolt message, in its chunk."""


class Relay:
    def __init__(self, target):
        self._target = urlsplit(target)
        self._listener = socket.create_server(("127.0.0.1", 0))
        self._sockets = []
        self._is_cut = False
        self._flowing = threading.Event()
        self._flowing.set()
        self.uri = f"bolt://127.0.0.1:{self._listener.getsockname()[1]}"
        self.refusals = 0
        self.on_commit = lambda: None
        """Called just before a COMMIT is passed on. Whatever it does, that message still reaches the server."""
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        """Hang up on every client, now and until `mend`."""
        self._is_cut = True
        while self._sockets:
            with suppress(OSError):
                self._sockets.pop().shutdown(socket.SHUT_RDWR)

    def freeze(self):
        """Hold every byte until `mend`."""
        self._flowing.clear()

    def mend(self):
        self._is_cut = False
        self._flowing.set()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.cut()
        self._flowing.set()
        with suppress(OSError):
            self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                if self._is_cut:
                    self.refusals += 1
                    client.close()
                    continue
                self._sockets.append(client)
                server = socket.create_connection((self._target.hostname, self._target.port))
                threading.Thread(target=self._serve, args=(client, server), daemon=True).start()

    def _serve(self, client, server):
        with client, server:
            answers = threading.Thread(target=self._pass, args=(server, client), daemon=True)
            answers.start()
            self._pass(client, server)
            answers.join()

    def _pass(self, source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                self._flowing.wait()
                if data.startswith(COMMIT):
                    self.on_commit()
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_WR)
