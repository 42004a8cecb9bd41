"""What the review page asks, and what it tells the user to do next. No browser is needed."""

from pathlib import Path

from vistax.pages.review.questions import MAX_ASKED, Audit, questions_from
from vistax.workflow.handover import COMMAND, next_run


def test_the_most_suspect_are_asked_first_and_the_rest_wait():
    limit = MAX_ASKED["labels"]
    row = {"category": "a", "suggested": "b", "suspect": "1"}
    audit = Audit([row | {"path": str(k)} for k in range(limit + 9)], [], [], [])
    questions = questions_from(audit, {"0", "1"}, set())
    assert questions.asked["labels"] == audit.labels[2 : limit + 2]
    assert questions.waiting["labels"] == 7


def test_what_to_type_next(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv(COMMAND, raising=False)
    assert next_run(None)["setting"] == f"corrections={tmp_path}/corrections.tsv"
    assert next_run("own.tsv")["setting"] is None
    monkeypatch.setenv(COMMAND, "again")
    assert next_run(None)["command"] == next_run("corrections.tsv")["command"] == "again"
    assert next_run("own.xlsx")["command"] == f"again --config corrections={tmp_path}/own.tsv"
    Path("corrections.tsv").touch()
    assert next_run(None)["replaces_unread"] and not next_run("corrections.tsv")["replaces_unread"]
