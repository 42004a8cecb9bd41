"""Label new images in the browser, with the model's help.

  vistax label week1 --directory work     check the model's answers, and teach it
  vistax label photos --directory new     with no model yet: name the groups that it proposes
  vistax label --directory work           go on, or only review the collection's own labels

Each confirmation goes into DIR/corrections.tsv at once, and the next `vistax train` learns from it.
From another machine, connect with `ssh -L 8765:127.0.0.1:8765 HOST`, and add --port 8765.
"""

import argparse
import logging
import os
import shlex
import sys
from pathlib import Path

from vistax.cli.options import require_positive
from vistax.errors import UserError

log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    what = "a folder, a table of paths, or a file of vectors; default: as DIR remembers"
    add("images", nargs="?", metavar="NEW_IMAGES", help=what)
    add("-d", "--directory", default=".", metavar="DIR", help="where results/ is; default: here")
    add("--features", metavar="NAME", help="where DIR has no model yet; default: dinov2")
    add("--port", type=int, default=0, metavar="N", help="default: any that is free")
    add("--no-browser", action="store_true", help="only print the address")
    add("-j", "--cores", type=int, metavar="N", help="default: all")


def run(args: argparse.Namespace) -> int:
    from vistax.cli.caches import move_unwritable_caches
    from vistax.cli.train import check_places, way_from
    from vistax.machine import cores
    from vistax.workflow.handover import MODEL

    require_positive(args, "cores")
    if not 0 <= args.port < 2**16:
        raise UserError("--port must be from 1 to 65535.")
    directory = Path(args.directory).expanduser()
    changed = {"features": args.features} if args.features else {}
    if args.features and (directory / MODEL).exists():
        raise UserError(f"{directory / MODEL} has its own features: drop --features.")
    if args.images:
        check_places(images := Path(args.images).expanduser(), directory)
        changed["new_images"] = str(way_from(directory, images))
    elif not directory.is_dir():
        raise UserError(f"{str(directory)!r} does not exist: check --directory.")
    directory.mkdir(parents=True, exist_ok=True)
    move_unwritable_caches(directory)
    os.chdir(directory)  # where the paths in its settings and tables start
    return _serve(changed, args, args.cores or cores())


def _serve(changed: dict[str, str], args: argparse.Namespace, threads: int) -> int:
    import socket

    from vistax.collection.correcting.decisions import has_labels
    from vistax.server.app import make_app
    from vistax.server.desk import Desk
    from vistax.server.guards import Guard
    from vistax.server.images import Images
    from vistax.server.listening import Listener
    from vistax.server.review import PAGE as REVIEW
    from vistax.server.table import SharedTable
    from vistax.workflow.handover import CORRECTIONS, MODEL
    from vistax.workflow.plan.remembered import remember, settings_of
    from vistax.workflow.plan.run_settings import TRAIN_FEATURES
    from vistax.workflow.run.applied_tables import latest_save
    from vistax.workflow.run.settings_file import SETTINGS_FILE

    settings = settings_of(".", changed)
    if not (settings.new_images or REVIEW.exists()):
        raise UserError("Name the images to label, as in `vistax label NEW_IMAGES`.")
    name = settings.corrections or CORRECTIONS
    table, desk, guard = SharedTable(latest_save(name) or name), None, Guard()
    if settings.new_images:
        features = settings.features if "features" in settings.model_fields_set else TRAIN_FEATURES
        source = os.path.expanduser(settings.new_images)  # noqa: PTH111
        if not Path(source).exists():
            raise UserError(
                f"The new images {source!r} have gone: name others, or delete new_images from "
                f"{Path(SETTINGS_FILE).absolute()} to see the review alone."
            )
        desk = Desk(table, Images(settings, source, features, threads))
        if not (MODEL.exists() or has_labels(table.path)):
            log.warning(
                "%r has no model and no labels yet, so this starts from nothing. To use a model "
                "that you have trained, press Ctrl-C and name its folder with --directory.",
                str(Path.cwd()),
            )
    command = f"vistax train --directory {shlex.quote(str(Path.cwd()))}"
    listener = Listener(make_app(table, desk, guard, command), args.port)
    if changed:
        remember(".", changed)
    if desk:
        desk.start_reading()
    print("Open this address in a browser:", f"{listener.address}?token={guard.token}", sep="\n")
    if "SSH_CONNECTION" in os.environ:
        print(
            f"First, on your own computer: ssh -N -L {listener.forwarding} {socket.gethostname()}"
        )
    print(f"Your work is saved in {table.path.absolute()}. Ctrl-C stops the server.", flush=True)
    if not args.no_browser:
        _open_in_browser(f"{listener.address}?ticket={guard.ticket}")
    listener.serve_until_interrupted()
    table.in_use.acquire()  # wait for a change that is being saved, and allow no other
    print(f"\nTo learn from your work: {command}", flush=True)
    os._exit(0)  # a network may be in the middle of a batch, which Python would wait for or break


def _open_in_browser(address: str) -> None:
    import threading
    import webbrowser

    # With no display, Python would start a text browser in this terminal.
    if sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY", "BROWSER"} & set(os.environ):
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
