"""Who may speak to the server: a page on this machine that was opened with the printed address."""

import re
import secrets

from flask import Flask, Response, abort, redirect, request
from werkzeug.wrappers import Response as AnyResponse

LOOPBACK = "127.0.0.1"
# Any port, since SSH may forward another. Any other name may be a web site's, pointed at loopback.
LOCAL_HOST = re.compile(r"(127\.0\.0\.1|localhost|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; img-src 'self' data:; connect-src 'self'; "
    "style-src 'unsafe-inline'; script-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Guard:
    """The token travels in each address. A cookie would be sent to every port of this machine."""

    def __init__(self) -> None:
        self.token = secrets.token_urlsafe(24)
        # A browser is started with a ticket that works once, as other users can see its arguments.
        self.ticket: str | None = secrets.token_urlsafe(24)

    def protect(self, app: Flask) -> None:
        app.before_request(self._admit)
        app.after_request(_with_headers)

    def _admit(self) -> AnyResponse | None:
        host = request.headers.get("Host", "")
        if not LOCAL_HOST.fullmatch(host):
            abort(403, f"This server answers only as {LOOPBACK} or localhost.")
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            abort(403, "This server answers only its own page.")
        if self.ticket and _is_given("ticket", self.ticket):
            self.ticket = None
            return redirect(f"/?token={self.token}")
        if not _is_given("token", self.token):
            abort(403, "Open the whole address that vistax label printed. It is new at each start.")
        return None


def _is_given(name: str, secret: str) -> bool:
    return secrets.compare_digest(request.args.get(name, "").encode(), secret.encode())


def _with_headers(response: Response) -> Response:
    response.headers.update(HEADERS)
    response.headers.setdefault("Cache-Control", "no-store")
    return response
