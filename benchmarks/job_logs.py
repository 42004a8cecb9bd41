"""What each rule of a finished run cost, from its jobs' logs."""

import re
from collections import defaultdict

START = re.compile(r"\S+ \S+ (\w+)")
END = re.compile(r"with ([\d.]+) s of CPU and (\d+) MB")


def costs_by_rule(folder):
    """Each job's CPU seconds and peak megabytes, with the rules in the order that they started."""
    jobs = defaultdict(list)
    for text in sorted(log.read_text() for log in folder.glob("logs/**/*.log")):
        if end := END.search(text):
            jobs[START.match(text)[1]].append((float(end[1]), int(end[2])))
    return jobs


def cost_rows(folder):
    for rule, jobs in costs_by_rule(folder).items():
        seconds, megabytes = zip(*jobs, strict=True)
        yield [f"`{rule}`", len(jobs), f"{sum(seconds):.0f}", f"{max(megabytes):,}"]


def largest_job(folder):
    """Its megabytes, and its rule."""
    return max((mb, rule) for rule, jobs in costs_by_rule(folder).items() for _, mb in jobs)


COST_HEADER = ["rule", "jobs", "CPU seconds", "largest job, MB"]
