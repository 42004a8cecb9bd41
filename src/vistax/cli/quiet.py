"""Run Snakemake behind one progress display, with its own text in a log.

The workflow and its jobs append events to a file (`vistax.progress.announce`), which is read here.
"""

import contextlib
import fcntl
import json
import os
import re
import shutil
import signal
import subprocess
import tempfile
import time
from collections import deque
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import psutil

from vistax.cli.caches import move_unwritable_caches
from vistax.cli.display import Display
from vistax.cli.forecast import Forecast, Job
from vistax.cli.run import snakemake_command
from vistax.disk import lack_of_room
from vistax.errors import UserError
from vistax.progress import EVENTS
from vistax.workflow.handover import Front
from vistax.workflow.plan import foreign_files

LOG = Path("logs/snakemake.log")
LOG_HEADING = b"Snakemake's output in the last run of vistax\n"
# Earlier versions wrote no heading, but Snakemake began by naming vistax's profile and config file.
LOG_BEGINNING = re.compile(
    re.escape(LOG_HEADING[:20])
    + rb"|Using .*profiles/default .*\n(Config file .*/config/config.yaml|vistax: |Traceback)"
)
LOCK = Path(".snakemake/vistax/running")
SNAKEMAKE_LOCKS = Path(".snakemake/locks")
SECONDS_BETWEEN_LOOKS = 0.1
LINES_KEPT = 1000


def run_quietly(
    arguments: Sequence[str],
    directory: Path,
    cores: int,
    front: Front,
    said: set[str] | None = None,
) -> int:
    """The exit status. `directory` and `cores` repeat what the arguments tell Snakemake. Runs that
    share the set `said` do not repeat each other's messages."""
    command = snakemake_command(arguments, front)
    if foreign_files.holds_other_text(directory / LOG, LOG_BEGINNING):
        foreign_files.refuse([directory / LOG])
    move_unwritable_caches(directory)
    with (
        _sole_use_of(directory) as lock,
        tempfile.NamedTemporaryFile(prefix="vistax") as events,
        (directory / LOG).open("wb", buffering=0) as log,
        contextlib.closing(Display(said)) as display,
        _termination_as_interrupt(),
    ):
        log.write(LOG_HEADING)
        watcher = Watcher(directory, cores, display, log)
        snakemake = psutil.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,  # on a full disk, a file would lose the error's text
            stderr=subprocess.STDOUT,
            env=os.environ | {EVENTS: events.name},
            pass_fds=[lock.fileno()],  # should it outlive this process, the folder stays taken
        )
        try:
            status = watcher.follow(snakemake, events)
        except KeyboardInterrupt:
            display.say("Stopped. The same command carries on from the steps that were finished.")
            raise
        finally:
            if snakemake.poll() is None:
                _kill(snakemake)
            snakemake.stdout.close()
    return status


class Watcher:
    def __init__(self, directory: Path, cores: int, display: Display, log: IO[bytes]) -> None:
        self.directory, self.display, self.forecast = directory, display, Forecast(cores)
        self.log, self.failed = log, False
        self.last_lines: deque[str] = deque(maxlen=LINES_KEPT)  # of Snakemake's output
        self.unfinished_line = b""
        self.began = time.monotonic()

    def follow(self, snakemake: psutil.Popen, events: IO[bytes]) -> int:
        """Until Snakemake ends or a job fails. After a failure the other jobs are not awaited."""
        os.set_blocking(snakemake.stdout.fileno(), False)
        status = None
        while status is None and not self.failed:
            time.sleep(SECONDS_BETWEEN_LOOKS)
            status, now = snakemake.poll(), time.monotonic() - self.began
            self._read(snakemake.stdout.read() or b"")
            for line in _new_lines(events):
                with contextlib.suppress(ValueError, KeyError):  # a full disk has cut events short
                    self._note(json.loads(line), now)
            self.display.update(self.forecast, now)
        if self.failed:
            return 2
        # With status 2, the workflow has refused in a line of its own.
        if status and not (status == 2 and self.display.shown):
            no_room = lack_of_room("\n".join(self.last_lines), self.directory)
            self.display.say(no_room or f"{self._cause()}\nThe log is {self.directory / LOG}")
            status = 2 if no_room else status
        return 1 if status is None or status < 0 else status

    def _read(self, output: bytes) -> None:
        with contextlib.suppress(OSError):
            self.log.write(output)
        *lines, self.unfinished_line = (self.unfinished_line + output).split(b"\n")
        for line in map(os.fsdecode, lines):
            self.last_lines.append(line)
            if line.startswith("vistax: "):
                self.display.say(line.removeprefix("vistax: "))

    def _note(self, event: dict[str, Any], now: float) -> None:
        kind, process = event["event"], event["process"]
        if kind == "planned":
            self.forecast.plan(Job(*job) for job in event["jobs"])
        elif kind == "started":
            self.forecast.start(process, event["log"], now)
        elif kind == "advanced":
            self.forecast.advance(process, event["seconds_left"], now)
        elif kind == "finished":
            self.forecast.finish(process, now)
        elif kind == "warning":
            self.display.say(event["text"])
        elif not self.failed:
            job, self.failed = self.forecast.running[process], True
            step = f"The step {job.script} " if event["text"].startswith("failed") else ""
            self.display.say(f"{step}{event['text']}\nThe log is {self.directory / job.log}")

    def _cause(self) -> str:
        """Of a failure that no job has explained."""
        for job in self.forecast.running.values():
            return f"The step {job.script} was killed. If memory ran out, try again with -j 1."
        text = "\n".join(self.last_lines)
        # Snakemake prints the name of an exception, and its message on the same line or the next.
        found = re.findall(r"^(?:\w*(?:Error|Exception)\b.*:\n.+|\w+Error: .+)", text, re.MULTILINE)
        return " ".join(found[-1].split()) if found else "Snakemake failed."


def _new_lines(file: IO[bytes]) -> list[str]:
    """The whole lines that have been added since the last call."""
    whole, newline, unfinished = file.read().rpartition(b"\n")
    file.seek(-len(unfinished), os.SEEK_CUR)
    return os.fsdecode(whole).split("\n") if newline else []


@contextlib.contextmanager
def _sole_use_of(directory: Path) -> Iterator[IO[bytes]]:
    """Take a lock that the system frees however a run ends, and leave none of Snakemake's behind.

    Only a killed run leaves text in the lock's file, which tells the next one to tidy up.
    """
    for file in (LOCK, LOG):
        (directory / file).parent.mkdir(parents=True, exist_ok=True)
    with (directory / LOCK).open("ab", buffering=0) as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UserError(
                f"Another run is working in {directory.absolute()}: wait for it, or give another "
                "--directory."
            ) from None
        except OSError:
            pass  # this file system has no locks, so Snakemake's own must serve
        else:
            if lock.tell():
                shutil.rmtree(directory / SNAKEMAKE_LOCKS, ignore_errors=True)
        if any((directory / SNAKEMAKE_LOCKS).glob("*.lock")):
            raise UserError(
                "Snakemake has locked this folder. If it is no longer running there, delete "
                f"{directory / SNAKEMAKE_LOCKS}"
            )
        lock.write(b"running\n")
        try:
            yield lock
        finally:
            shutil.rmtree(directory / SNAKEMAKE_LOCKS, ignore_errors=True)
            lock.truncate(0)


@contextlib.contextmanager
def _termination_as_interrupt() -> Iterator[None]:
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


def _kill(snakemake: psutil.Popen) -> None:
    """With its jobs. None can leave a half-written result: each renames its files when done."""
    with contextlib.suppress(psutil.NoSuchProcess):
        snakemake.suspend()  # so that it starts no more
        for process in [*snakemake.children(recursive=True), snakemake]:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
    snakemake.wait()
