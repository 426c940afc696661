"""A distant server, made of a near one: a relay on loopback that holds each byte back."""

import contextlib
import queue
import socket
import threading
import time
from collections.abc import Iterator

ROUND_TRIP_MS = 20
ONE_WAY_SECONDS = ROUND_TRIP_MS / 2000
# A stream is taken in large pieces, so that the relay leaves the cores to the programs under test.
PIECE_BYTES = 1 << 19
GATHER_SECONDS = 0.001
STREAM_BYTES = 4096
# Like a TCP window, this bounds what is under way, so a slow receiver still slows the sender.
PIECES_UNDER_WAY = 16

Pieces = queue.Queue[tuple[float, bytes]]


def take(source: socket.socket, pieces: Pieces) -> None:
    with contextlib.suppress(OSError):
        while piece := source.recv(PIECE_BYTES):
            pieces.put((time.monotonic() + ONE_WAY_SECONDS, piece))
            if STREAM_BYTES <= len(piece) < PIECE_BYTES:
                time.sleep(GATHER_SECONDS)
    pieces.put((time.monotonic() + ONE_WAY_SECONDS, b""))


def carry(source: socket.socket, target: socket.socket) -> None:
    """One direction, to its end."""
    pieces: Pieces = queue.Queue(PIECES_UNDER_WAY)
    threading.Thread(target=take, args=(source, pieces), daemon=True).start()
    target.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    while True:
        due, piece = pieces.get()
        time.sleep(max(due - time.monotonic(), 0))
        with contextlib.suppress(OSError):
            if piece:
                target.sendall(piece)
            else:
                target.shutdown(socket.SHUT_WR)
        if not piece:
            return


def serve(client: socket.socket, port: int) -> None:
    time.sleep(2 * ONE_WAY_SECONDS)  # TCP's own handshake
    with client, socket.create_connection(("127.0.0.1", port)) as server:
        replies = threading.Thread(target=carry, args=(server, client), daemon=True)
        replies.start()
        carry(client, server)
        replies.join()


def accept(listener: socket.socket, port: int) -> None:
    with contextlib.suppress(OSError):
        while True:
            client, _ = listener.accept()
            threading.Thread(target=serve, args=(client, port), daemon=True).start()


@contextlib.contextmanager
def link_to(port: int) -> Iterator[int]:
    """Gives the port at which the server on `port` is far away."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, args=(listener, port), daemon=True).start()
        try:
            yield listener.getsockname()[1]
        finally:
            listener.shutdown(socket.SHUT_RDWR)  # Closing alone would not wake accept().
