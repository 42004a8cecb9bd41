"""The server of `vistax label`, asked as its page asks it."""

import io
import re
import shutil
import signal
import socket
import subprocess
import sys
import threading
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from serving import TABLE, Inside, images_of, label_some, save_week, saved, vistax_label
from test_train import vistax

from vistax.cli import main as cli
from vistax.model.file import read_model
from vistax.server import table as table_module
from vistax.server.review import PAGE as REVIEW
from vistax.tables import read_table

SIZES = {"a": 30, "b": 20, "c": 10}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(table_module, "SETTLING_SECONDS", 0)
    monkeypatch.setattr(cli, "_show_log", lambda: None)


@pytest.fixture
def truth():
    """Of week1, in which three images of each category are labelled."""
    label_some("week1", truth := save_week("week1", SIZES))
    return truth


def verdict(image, category, is_right=True, proposed=""):
    return {"image": image, "category": category, "isRight": is_right, "proposed": proposed}


def progress(server, **question):
    return server.ask("standing", **question)["standing"]["progress"]


def categories(server):
    return server.ask("standing")["standing"]["categories"]


def counts(server, **question):
    rows = server.ask("counts", **question)["rows"]
    return {row["category"]: row["count"] for row in rows if row["kind"] == "category"}


@pytest.mark.parametrize("way", ["check", "improve"])
def test_from_no_labels_to_all_of_them(way):
    truth, server = save_week("week1", SIZES, noise=1.5), Inside()
    assert server.next_screen(way=way)["kind"] == "group"
    assert not TABLE.exists()
    server.check_all(truth, way=way, size=12)
    assert saved() == dict(enumerate(truth))
    assert all(truth[image] != name for image, name in saved("reject").items())
    assert counts(server) == SIZES


def test_a_sample_is_checked_and_counted_by_itself(truth):
    (server := Inside()).check_all(truth, sample="haul1")
    assert set(range(1, 60, 2)) <= set(saved()) != set(range(60))
    assert counts(server, sample="haul1") == Counter(truth[1::2])
    samples = server.ask("standing")["standing"]["samples"]
    assert [each["checked"] for each in samples] == [len(saved()) - 30, 30]
    Path("counts.tsv").write_text(server.get("/counts.tsv").text)
    rows = [row for row in read_table("counts.tsv") if row["sample"] == "haul1"]
    assert +Counter({row["category"]: float(row["count"]) for row in rows}) == Counter(truth[1::2])


def test_undo_takes_back_one_screen_and_no_more(truth):
    server = Inside()
    server.answer(server.next_screen(size=5), truth)
    before = saved(), progress(server)["checked"]
    verdicts = server.answer(server.next_screen(size=5), truth)
    assert len(saved()) == len(before[0]) + 5
    server.ask("verdicts", verdicts=verdicts, isUndo=True)
    assert (saved(), progress(server)["checked"]) == before


def test_a_rejected_category_is_not_proposed_again(truth):
    server = Inside()
    image = images_of(server.next_screen(category="a"))[0]
    server.ask("verdicts", verdicts=[verdict(image, "a", False)])
    assert image not in saved()
    assert all(image not in images_of(s.next_screen(category="a")) for s in (server, Inside()))


def test_the_accuracy_counts_first_proposals_and_outlasts_the_server(truth):
    server = Inside()
    one, two, three, four, five = images_of(server.next_screen(category="a", size=5))
    answers = [(one, "a"), (two, "a"), (three, "b"), (four, "")]
    first = [verdict(*each, proposed="a") for each in answers] + [verdict(five, "a", False, "a")]
    server.ask("verdicts", verdicts=first)
    server.ask("verdicts", verdicts=[verdict(five, "b", proposed="b")])
    server.ask("rename", names=["a", "ant"])
    for each in (server, Inside()):
        assert (progress(each)["right"], progress(each)["judged"]) == (2, 4)


def test_two_tabs_are_shown_different_images_and_both_are_saved(truth):
    server = Inside()
    screens = [server.next_screen(tab=tab, size=10) for tab in "12"]
    assert not set(images_of(screens[0])) & set(images_of(screens[1]))
    before = set(saved())
    for screen in screens:
        server.answer(screen, truth)
    assert set(saved()) == before | {k for screen in screens for k in images_of(screen)}


def test_a_hand_edit_is_taken_up_and_a_slip_is_named(truth):
    server = Inside()
    TABLE.write_text(edited := TABLE.read_text().replace("\tc\t", "\tcopepod\t"))
    assert categories(server) == ["a", "b", "copepod"]
    TABLE.write_text(edited + "lable\tx\n")
    refusal = server.post("verdicts", {"verdicts": [verdict(59, "a")]})
    assert refusal.status_code == 409 and "line 11" in refusal.text
    TABLE.write_text(edited)
    server.ask("verdicts", verdicts=[verdict(59, "a")])
    assert len(saved()) == 10


def test_a_screen_that_the_disk_refuses_is_not_done(truth, monkeypatch):
    def full(file):
        raise OSError(28, "No space left on device")

    server, before = Inside(), TABLE.read_text()
    monkeypatch.setattr(table_module.os, "fsync", full)
    assert "No space" in server.post("verdicts", {"verdicts": [verdict(59, "a")]}).text
    assert TABLE.read_text() == before and progress(server)["checked"] == 9


def test_renaming_merging_and_going_back(truth):
    server = Inside()
    server.ask("rename", names=["a", "ant"])
    assert "has become" in server.post("verdicts", {"verdicts": [verdict(59, "a")]}).text
    server.ask("verdicts", verdicts=[verdict(59, "ant")])
    undoing = server.ask("rename", names=["ant", "a"])["undoing"]
    assert categories(server) == ["a", "b", "c"]
    server.ask("rename", **undoing)
    undoing = server.ask("rename", names=["b", "ant"])["undoing"]
    assert categories(server) == ["ant", "c"]
    server.ask("rename", **undoing)
    assert categories(server) == ["ant", "b", "c"]


def test_another_week_under_the_same_name_does_not_take_these_labels():
    truth = save_week("week1", SIZES)
    Inside().check_all(truth)
    save_week("week1", SIZES, seed=3)
    assert progress(Inside())["checked"] == 0
    save_week("week2", SIZES, seed=3)
    assert "not learned from 60" in Inside("week2.npz").ask("standing")["standing"]["notice"]


def test_work_starts_while_the_rest_is_being_read(monkeypatch):
    truth, server = save_week("week1", {"a": 900, "b": 600}), Inside(waits=False)
    batches, has_first, may_go_on = (
        server.desk.images.batches(),
        threading.Event(),
        threading.Event(),
    )

    def slowly():
        yield next(batches)
        has_first.set()
        may_go_on.wait(60)
        yield from batches

    assert server.next_screen() is None
    monkeypatch.setattr(server.desk.images, "batches", slowly)
    reader = server.desk.start_reading()
    assert has_first.wait(60)
    verdicts = server.answer(server.next_screen(), truth)
    reading = server.ask("standing")["standing"]["reading"]
    assert (reading["described"], reading["total"], reading["isDone"]) == (1024, 1500, False)
    may_go_on.set()
    reader.join()
    assert (progress(server)["images"], progress(server)["checked"]) == (1500, len(verdicts))


def test_the_chosen_sample_is_read_first(small_images):
    server = Inside(str(small_images), "spm", waits=False)
    batches, last = server.desk.images.batches(), max(small_images.iterdir()).name
    first = next(batches)
    assert len(server.ask("standing", sample=last)["standing"]["samples"]) == 8
    second, *others = batches
    assert last not in first.samples and second.samples[:12] == [last] * 12
    paths = [path for batch in (first, second, *others) for path in batch.paths]
    assert sorted(paths) == sorted(map(str, small_images.glob("*/*")))


def test_pictures_with_a_copy_a_damaged_one_and_odd_names(small_images):
    Path("new/=haul").mkdir(parents=True)
    files = sorted(small_images.glob("*/00.png"))
    for number, file in enumerate([*files, files[0]]):
        shutil.copy(file, f"new/=haul/{number} <b>\udce9.png")
    Path("new/damaged.png").write_bytes(files[0].read_bytes()[:60])
    server = Inside("new", "spm")
    standing = server.ask("verdicts", verdicts=[verdict(0, "=1+1")])["standing"]
    assert standing["samples"] == [{"name": "=haul", "images": 9, "checked": 2}]
    assert standing["reading"]["unreadable"] == 1 and standing["categories"] == ["=1+1"]
    assert not re.search(r"(^|\t)=", TABLE.read_text() + server.get("/counts.tsv").text, re.M)
    assert Image.open(io.BytesIO(server.get("/pictures/new/8").data)).format == "JPEG"
    assert progress(Inside("new", "spm"))["checked"] == 2


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "example.test"},
        {"Host": "localhost.example.test:80"},
        {"Origin": "http://example.test"},
        {"Origin": "http://localhost:81"},
        {"Origin": "null"},
    ],
)
def test_only_its_own_page_is_answered(truth, headers):
    server, before = Inside(), TABLE.read_text()
    assert server.get("/", headers=headers).status_code == 403
    question = {"verdicts": [verdict(59, "a")]}
    assert server.post("verdicts", question, headers=headers).status_code == 403
    assert TABLE.read_text() == before


def test_every_address_needs_the_token_and_the_ticket_works_once(truth):
    server = Inside()
    for path in ("/", "/review", "/counts.tsv", "/pictures/new/0", "/api/standing"):
        for query in ("", "?token=", "?token=é", "?ticket="):
            assert server.client.get(path + query).status_code == 403
            assert server.client.post(path + query, json={}).status_code == 403
    address = f"/?ticket={server.guard.ticket}"
    assert server.guard.token in server.client.get(address).location
    assert server.client.get(address).status_code == 403
    forwarded = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}  # as by SSH
    assert server.post("standing", {}, headers=forwarded).status_code == 200


def test_no_file_is_served_but_the_images_pictures():
    Path("notes.txt").write_text("private")
    np.savez("week1.npz", vectors=np.eye(2), names=["notes.txt", "absent.png"])
    server = Inside()
    for path in ("new/0", "new/1", "new/2", "new/-1", "known/0", "new/../../notes.txt"):
        response = server.get(f"/pictures/{path}")
        assert response.status_code == 404 and "private" not in response.text


@pytest.mark.parametrize(
    "given",
    [verdict(60, "a"), verdict(-1, "a"), verdict(0, "a\tb"), verdict(0, "", False), {"image": "0"}],
)
def test_a_screen_with_a_faulty_verdict_is_refused_whole(truth, given):
    before = TABLE.read_text()
    assert Inside().post("verdicts", {"verdicts": [verdict(59, "a"), given]}).status_code in (
        400,
        409,
    )
    assert TABLE.read_text() == before


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ([], "Name the images"),
        (["absent", "-d", "work"], "does not exist"),
        (["empty", "-d", "work"], "holds no pictures"),
        (["empty", "-d", "empty/work"], "inside the image folder"),
        (["-d", "absent"], "check --directory"),
        (["empty", "--port", "70000"], "65535"),
    ],
)
def test_a_mistake_is_one_line(arguments, advice, capsys):
    Path("empty").mkdir()
    assert cli.main(["label", *arguments]) == 2
    assert advice in capsys.readouterr().err.splitlines()[-1]
    assert not list(Path().glob("**/vistax-settings.yaml"))


def test_the_review_of_an_earlier_release_needs_a_run(truth):
    REVIEW.parent.mkdir(parents=True)
    REVIEW.write_text('<script id="content" type="application/json">{"images": []}</script>')
    assert "run vistax train" in Inside().get("/review").text


def test_a_port_that_is_taken(truth, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert cli.main(["label", "week1.npz", "--port", str(taken.getsockname()[1])]) == 2
    assert "give another" in capsys.readouterr().err


def test_the_terminal_says_when_it_starts_from_nothing(truth, caplog):
    def says_so():
        with socket.create_server(("127.0.0.1", 0)) as taken:  # so that the command ends
            cli.main(["label", "week1.npz", "--port", str(taken.getsockname()[1])])
        return "no model and no labels yet" in caplog.text

    assert not says_so()
    TABLE.unlink()
    assert says_so()


@pytest.mark.slow
def test_a_kill_loses_nothing_and_the_command_goes_on_where_it_was(truth):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background run ignores it
    with vistax_label("week1.npz") as server:
        verdicts = server.answer(server.wait_until_read().next_screen(size=10), truth)
        server.process.kill()
    assert {each["image"] for each in verdicts} < set(saved())
    with vistax_label() as server:
        assert progress(server.wait_until_read())["checked"] == 9 + len(verdicts)
        if (sockets := Path("/proc/net/tcp")).exists():
            listening = re.findall(rf"(\w+):{int(server.port):04X} 0+:0000", sockets.read_text())
            assert listening == ["0100007F"]  # 127.0.0.1
        server.process.send_signal(signal.SIGINT)
        assert "vistax train" in server.process.stdout.read() and server.process.wait() == 0


@pytest.mark.slow
def test_two_weeks_from_no_labels_with_a_training_run_beside_the_server():
    truth = save_week("week1", sizes := {"a": 60, "b": 40, "c": 30})
    with vistax_label("week1.npz") as server:
        server.wait_until_read().check_all(truth, sample="haul0")
        program = [sys.executable, "-c", "from vistax.cli.main import main; exit(main())"]
        with subprocess.Popen([*program, "train", "-j", "1"]) as training:
            while training.poll() is None and (screen := server.next_screen(size=1)):
                server.answer(screen, truth)
                threading.Event().wait(0.4)
        assert training.returncode == 0
        server.check_all(truth)
    assert saved() == dict(enumerate(truth))
    assert vistax("train", "-j", "1").returncode == 0
    assert read_model("results/model.vistax").category_sizes.tolist() == list(sizes.values())

    with vistax_label() as server:  # the model has these images, and they must not count twice
        assert counts(server.wait_until_read()) == sizes
    truth = save_week("week2", SIZES, seed=3)
    with vistax_label("week2.npz") as server:
        assert not server.wait_until_read().ask("screen")["standing"]["notice"]
        assert vistax("run", "results/new/counts.tsv", "-j", "1").returncode == 0
        assert server.get("/counts.tsv") == Path("results/new/counts.tsv").read_text()
        server.ask("rename", names=["c", "cod"])
        screen = server.next_screen(category="cod", size=5)
        assert {truth[image] for image in images_of(screen)} == {"c"}
        assert len(screen["runs"][0]["examples"]) == 8
        server.check_all([own.replace("c", "cod") for own in truth])
        assert counts(server) == {"a": 30, "b": 20, "cod": 10}
