"""The socket, on loopback alone."""

import logging

from flask import Flask
from waitress import create_server

from vistax.errors import UserError
from vistax.server.guards import LOOPBACK

THREADS = 8  # a browser asks for six pictures at once


class Listener:
    """Port 0 is any that is free."""

    def __init__(self, app: Flask, port: int = 0) -> None:
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # it reports each wait
        try:
            self._server = create_server(app, host=LOOPBACK, port=port, threads=THREADS)
        except OSError as error:
            raise UserError(f"Cannot use port {port} ({error.strerror}): give another.") from None
        port = self._server.effective_port
        self.address = f"http://{LOOPBACK}:{port}/"
        self.forwarding = f"{port}:{LOOPBACK}:{port}"  # as `ssh -L` takes it

    def serve_until_interrupted(self) -> None:
        self._server.run()
