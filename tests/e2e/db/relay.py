"""Stands between decant and a server of the tests, to play one that differs from it a little."""

import contextlib
import socket
import threading


def unchanged(stream):
    while data := stream.read1(65536):
        yield data


class Relay:
    """`requests` and `replies` turn each direction's stream into the pieces that are passed on."""

    def __init__(self, port, requests=unchanged, replies=unchanged):
        self.sent = bytearray()
        self._server_port, self._requests, self._replies = port, requests, replies
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        self._threads = []

    def __enter__(self):
        self._start(self._accept)
        return self

    def __exit__(self, *failure):
        self._listener.shutdown(socket.SHUT_RDWR)
        for thread in self._threads:
            thread.join()
        self._listener.close()

    def _start(self, work, *arguments):
        def run():
            with contextlib.suppress(OSError):
                work(*arguments)

        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        self._threads.append(thread)

    def _accept(self):
        while True:
            client = self._listener.accept()[0]
            server = socket.create_connection(("127.0.0.1", self._server_port))
            self._start(self._pass, client, server, self._requests, self.sent)
            self._start(self._pass, server, client, self._replies, bytearray())

    def _pass(self, source, sink, pieces, record):
        sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            for piece in pieces(source.makefile("rb")):
                # A server that writes a reply in pieces would wait 40 ms for each acknowledgement.
                source.setsockopt(socket.IPPROTO_TCP, socket.TCP_QUICKACK, 1)
                record += piece
                sink.sendall(piece)
        finally:
            sink.shutdown(socket.SHUT_WR)
