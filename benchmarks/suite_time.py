"""The wall time of `make test` on two cores."""

import subprocess
import sys
import time

from harness import print_table, started, use_two_cores

from vistax.workflow.bundle import ROOT


def main():
    use_two_cores()
    subprocess.run(["make", "-s", "install"], cwd=ROOT, check=True, stdout=sys.stderr)
    start = time.monotonic()
    command = ["make", "-s", "test", "ARGS="]  # or it would inherit those of `make bench`
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    seconds = time.monotonic() - start
    if done.returncode:
        sys.exit(done.stdout[-3000:] + done.stderr[-1000:])
    print_table("On two cores.", ["command", "seconds"], [["`make test`", f"{seconds:.0f}"]])


if __name__ == "__main__":
    with started(__doc__):
        main()
