"""Share a long list of small pictures among processes.

On a small picture, threads spend much of their time waiting for Python's global lock, and two can
be slower than one. A large picture or a network runs outside that lock, so threads serve those.
"""

import contextlib
import multiprocessing
import signal
import sys
from collections.abc import Iterator, Sequence
from multiprocessing.connection import Connection
from pathlib import Path

from vistax.collection.decoding import decode
from vistax.errors import UserError
from vistax.search.predictor import Answer, Predictor

PART = 128  # images that a process takes at a time
SMALL_BYTES, SAMPLED = 100_000, 100  # the mean size of small files; how many are looked at
Outcome = Answer | decode.UnreadableImage


def predict(predictor: Predictor, paths: Sequence[str], top: int, cores: int) -> Iterator[Outcome]:
    """What `Predictor.predict` gives, on this many threads or processes."""
    workers = 1 if predictor.mix == "batch" else min(cores, len(paths) // PART)
    has_network = any(key.endswith("encoder") for key in predictor.saved.vocabulary)
    # Forked workers share the loaded model. Forking is not safe on macOS.
    if workers > 1 and sys.platform == "linux" and not has_network and _are_small(paths):
        return _in_processes(predictor, paths, top, workers)
    return predictor.predict(paths, top, cores)


def _are_small(paths: Sequence[str]) -> bool:
    sample, total = paths[:: len(paths) // SAMPLED + 1], 0
    for path in sample:
        with contextlib.suppress(OSError):  # the decoder will say what is wrong
            total += Path(path).stat().st_size
    return total < SMALL_BYTES * len(sample)


def _in_processes(
    predictor: Predictor, paths: Sequence[str], top: int, workers: int
) -> Iterator[Outcome]:
    yield from list(predictor.predict(paths[:1], top))  # loads the code and builds the tables
    parts = [paths[first : first + PART] for first in range(1, len(paths), PART)]
    context = multiprocessing.get_context("fork")
    turn, pipes, processes = context.Lock(), list[Connection](), []

    def work(own: Sequence[Sequence[str]], pipe: Connection) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command itself answers Ctrl-C
        for reader in pipes:  # so that `send` fails, and the worker ends, if the command is killed
            reader.close()
        decode.huge_picture_turn = turn
        with contextlib.suppress(BrokenPipeError):
            for part in own:
                pipe.send(list(predictor.predict(part, top)))

    # Not ProcessPoolExecutor: it can hang on a second Ctrl-C, and its workers outlive a kill.
    try:
        for number in range(workers):
            reader, writer = context.Pipe(duplex=False)
            pipes.append(reader)
            own = parts[number::workers]
            with writer:
                process = context.Process(target=work, args=(own, writer), daemon=True)
                process.start()
            processes.append(process)
        for number in range(len(parts)):
            yield from _received(pipes[number % workers])
    finally:
        for process in processes:
            process.kill()
            process.join()


def _received(pipe: Connection) -> list[Outcome]:
    try:
        return pipe.recv()
    except (EOFError, OSError):
        raise UserError(
            "A worker was killed, perhaps for lack of memory: give a lower -j."
        ) from None
