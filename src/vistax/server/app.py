"""The server's addresses."""

from typing import Any

from flask import Flask, Response, abort, redirect, request
from pydantic import ValidationError
from werkzeug.exceptions import HTTPException

from vistax.collection.decoding.decode import UnreadableImage
from vistax.errors import UserError
from vistax.pages.label.page import labelling_page
from vistax.server.counts import counts_of, table_of_counts
from vistax.server.desk import Desk
from vistax.server.guards import Guard
from vistax.server.pictures import as_jpeg
from vistax.server.questions import Question, ReviewChange
from vistax.server.replies import Replies
from vistax.server.review import Review
from vistax.server.table import SharedTable

MAX_REQUEST_BYTES = 8 << 20


def make_app(table: SharedTable, desk: Desk | None, guard: Guard, command: str) -> Flask:
    """With no desk there are no new images, and only the review is served. `command` is what the
    page tells the user to type, to train on their labels."""
    app = Flask(__name__, static_folder=None)
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    guard.protect(app)
    _explain_refusals(app)
    _add_review(app, Review(table, has_new_images=desk is not None))
    if desk:
        _add_labelling(app, desk, command)
    else:
        app.add_url_rule("/", "page", lambda: redirect(f"/review?token={guard.token}"))
    return app


def _add_labelling(app: Flask, desk: Desk, command: str) -> None:
    replies = Replies(desk, command)

    @app.get("/")
    def page() -> Response:
        return _text(labelling_page(desk.images.name), "html")

    @app.post(f"/api/<any({', '.join(Replies.QUESTIONS)}):name>")
    def reply(name: str) -> Any:
        return replies.reply(name, Question.model_validate_json(request.data))

    @app.get("/pictures/<any(new, known):kind>/<int:number>")
    def picture(kind: str, number: int) -> Response:
        """By number, so that no request can name a file."""
        try:
            file = desk.picture(kind, number)[1] or abort(404)
        except IndexError:
            abort(404)
        jpeg = as_jpeg(file, request.args.get("side", 256, int))
        return Response(jpeg, 200, {"Cache-Control": "private, max-age=3600"}, "image/jpeg")

    @app.post("/api/counts")
    def counts() -> Any:
        question = Question.model_validate_json(request.data)
        rows = [each._asdict() for each in counts_of(desk, question.sample)]
        return {**replies.reply("standing", question), "rows": rows}

    @app.get("/counts.tsv")
    def download() -> Response:
        response = _text(table_of_counts(desk), "tab-separated-values")
        response.headers["Content-Disposition"] = "attachment; filename=counts.tsv"
        return response


def _add_review(app: Flask, review: Review) -> None:
    @app.get("/review")
    def review_page() -> Response:
        return _text(review.page(), "html")

    @app.post("/api/review")
    def decide() -> Any:
        return review.decide(ReviewChange.model_validate_json(request.data))


def _explain_refusals(app: Flask) -> None:
    """In plain text, which the page shows as it is."""

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> Response:
        return _text(error.description or "", status=error.code or 400)

    @app.errorhandler(ValidationError)
    def malformed(error: ValidationError) -> Response:
        fault = error.errors()[0]["msg"].removeprefix("Value error, ")
        return _text(f"That cannot be taken: {fault}.", status=400)

    app.register_error_handler(UnreadableImage, lambda error: _text(error.reason, status=404))
    for kind in (UserError, OSError):
        app.register_error_handler(kind, lambda error: _text(str(error), status=409))


def _text(text: str, kind: str = "plain", status: int = 200) -> Response:
    return Response(text.encode(errors="backslashreplace"), status, mimetype=f"text/{kind}")
