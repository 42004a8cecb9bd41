"""One progress bar on a terminal, or a few plain lines anywhere else."""

import math
import sys

from tqdm import tqdm

from vistax.cli.forecast import Forecast

FIRST_LINE_SECONDS = 15  # each later line waits half as long again as the run has taken
# What the jobs of a script are doing. Where several run, the first in this table is shown.
ACTIVITIES = {
    "download": "Downloading images",
    "views": "Choosing views",
    "descriptors": "Computing features",
    "screen": "Checking images",
    "fetch_encoder": "Fetching the encoder",
    "demo": "Drawing the demo",
    "list_vectors": "Reading vectors",
    **dict.fromkeys(("images", "train_split", "test_split"), "Looking for copies"),
    **dict.fromkeys(("vocabulary", "vectors"), "Making vectors"),
    **dict.fromkeys(("affinity", "groups", "taxonomy"), "Learning the taxonomy"),
    **dict.fromkeys(
        ("figure", "taxonomy_picture", "taxonomy_page", "model_page"), "Drawing figures"
    ),
    **dict.fromkeys(("new_shard", "new_outputs"), "Reading new images"),
    "new_queue": "Looking for new kinds",
    "review_page": "Writing the review",
    "report_page": "Writing the report",
}
OTHER_ACTIVITY = "Training and testing"


class Display:
    """The bar shows the share of the expected time that has passed."""

    def __init__(self, shown: set[str] | None = None) -> None:
        self.activity = "Listing images"
        self.next_line, self.shown = float(FIRST_LINE_SECONDS), set() if shown is None else shown
        layout = "{desc:21} {percentage:3.0f}%|{bar}| {elapsed}{postfix}"
        self.bar = tqdm(
            desc=self.activity,
            total=1,
            bar_format=layout,
            disable=not sys.stderr.isatty(),
            dynamic_ncols=True,
            leave=False,
        )

    def update(self, forecast: Forecast, elapsed: float) -> None:
        if not any(job.start is not None for job in forecast.jobs.values()):
            self.bar.refresh()
            return
        left = forecast.seconds_left(elapsed)
        share = min(0.99, elapsed / (elapsed + left))
        if scripts := {job.script for job in forecast.running.values()}:
            known = (text for script, text in ACTIVITIES.items() if script in scripts)
            self.activity = next(known, OTHER_ACTIVITY)
        estimate = (
            f"about {duration(left)} left" + " after the download" * forecast.is_downloading()
        )
        if not self.bar.disable:
            self.bar.n, self.bar.desc = share, self.activity
            self.bar.set_postfix_str(estimate)
        elif elapsed >= self.next_line:
            self.next_line = elapsed + max(FIRST_LINE_SECONDS, elapsed / 2)
            print(f"{self.activity}: {share:.0%} done, {estimate}", file=sys.stderr)

    def say(self, message: str) -> None:
        """Above the bar, and only once however many jobs say it."""
        if message not in self.shown:
            self.shown.add(message)
            self.bar.write(f"vistax: {message}", file=sys.stderr)

    def close(self) -> None:
        self.bar.close()


def duration(seconds: float) -> str:
    """No more exact than an estimate deserves."""
    if seconds <= 90:
        return f"{5 * max(1, math.ceil(seconds / 5))} s"
    return f"{seconds / 60:.0f} min" if seconds <= 5400 else f"{seconds / 3600:.1f} h"
