"""New images for `vistax label`, and its server in this process or in one of its own."""

import json
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import numpy as np
from PIL import Image
from test_labelling_session import clouds

from vistax.collection.correcting.confirmations import as_decision
from vistax.collection.correcting.decisions import DecisionTable, read_decisions
from vistax.server.app import make_app
from vistax.server.desk import Desk
from vistax.server.guards import Guard
from vistax.server.images import Images
from vistax.server.table import SharedTable
from vistax.settings.check import check_settings

TABLE = Path("corrections.tsv")


def save_week(name, sizes, seed=2, pictures=False, noise=0.5):
    """`name`.npz, whose rows are named as pictures in two samples. Gives their true categories."""
    vectors, truth = clouds(sizes, seed, noise)
    paths = [f"{name}/haul{k % 2}/{k}.png" for k in range(len(truth))]
    np.savez(f"{name}.npz", vectors=vectors, names=paths)
    for path, category in zip(paths, truth, strict=True) if pictures else ():
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (60, 40), (ord(category) * 90 % 256, 90, 90)).save(path)
    return truth


def label_some(name, truth, each=3):
    """A table with the first images of every category."""
    chosen = [k for k, own in enumerate(truth) if truth[:k].count(own) < each]
    paths = np.load(f"{name}.npz")["names"].tolist()
    rows = [as_decision(paths[k], truth[k], True, "check", f"{name}.npz") for k in chosen]
    TABLE.write_text(DecisionTable(rows).text())
    return len(rows)


def saved(action="label"):
    """Each image's category in its last row with this action, by the image's number."""
    rows = read_decisions(TABLE) if TABLE.exists() else []
    return {int(Path(row.path).stem): row.to for row in rows if row.action == action}


def images_of(screen):
    return [image["id"] for run in screen["runs"] for image in run["images"]]


class Person:
    """A simulated one, who speaks to the server as its page does. Subclasses give `ask`."""

    def next_screen(self, **question):
        return self.ask("screen", **question)["screen"]

    def answer(self, screen, truth, **question):
        """A group is named as its first image, and the odd ones are marked."""
        verdicts = [
            {"image": image["id"], "category": name, "isRight": truth[image["id"]] == name}
            | {"proposed": run["proposed"] or ""}
            for run in screen["runs"]
            for name in [run["category"] or truth[run["images"][0]["id"]]]
            for image in run["images"]
        ]
        self.ask("verdicts", verdicts=verdicts, **question)
        return verdicts

    def check_all(self, truth, **question):
        while screen := self.next_screen(**question):
            self.answer(screen, truth)


class Inside(Person):
    """The server in this process, with no socket."""

    def __init__(self, source="week1.npz", features="dinov2", waits=True):
        table, self.guard = SharedTable(TABLE), Guard()
        self.desk = Desk(table, Images(check_settings({}), source, features))
        self.client = make_app(table, self.desk, self.guard, "vistax train").test_client()
        if waits:
            self.desk.start_reading().join()

    def get(self, path, **options):
        return self.client.get(path, query_string={"token": self.guard.token}, **options)

    def post(self, name, question, **options):
        return self.client.post(f"/api/{name}?token={self.guard.token}", json=question, **options)

    def ask(self, name, **question):
        response = self.post(name, question)
        assert response.status_code == 200, response.text
        return response.json


class Outside(Person):
    """The command itself."""

    def __init__(self, process):
        self.process = process
        process.stdout.readline()
        self.address = process.stdout.readline().strip()
        self.origin, self.port, self.token = re.fullmatch(
            r"(http://127\.0\.0\.1:(\d+))/\?token=(\S+)", self.address
        ).groups()

    def get(self, path, body=None):
        request = Request(f"{self.origin}{path}?token={self.token}", body)
        request.add_header("Content-Type", "application/json")
        with build_opener(ProxyHandler({})).open(request, timeout=120) as response:
            return response.read().decode()

    def ask(self, name, **question):
        return json.loads(self.get(f"/api/{name}", json.dumps(question).encode()))

    def wait_until_read(self):
        while not self.ask("standing")["standing"]["reading"]["isDone"]:
            time.sleep(0.1)
        return self


@contextmanager
def vistax_label(*arguments):
    program = [sys.executable, "-c", "from vistax.cli.main import main; raise SystemExit(main())"]
    command = [*program, "label", *map(str, arguments), "--no-browser", "-j", "1"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield Outside(process)
        finally:
            process.kill()
