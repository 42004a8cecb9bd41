"""How long the rest of a run will take, from each job's expected work and the times so far."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from statistics import median

START_SECONDS = 0.7  # for a job to import its libraries
TYPICAL_SHARE = 0.5  # of the work that is asked of a cluster, which is generous
DOWNLOADS = ("download", "fetch_encoder")  # instant once cached, and otherwise not to be foreseen
ONE_LOOP = ("screen", "descriptors", "vectors")  # these jobs end when their loop over images does


@dataclass
class Job:
    log: str
    script: str
    level: int  # it waits only for jobs of lower levels
    threads: int
    work_ms: int  # on one thread, by the workflow's formula
    start: float | None = None
    end: float | None = None  # while it runs: when it expects to end, if it has said so
    finished: bool = False

    @property
    def expected(self) -> float:
        """Seconds by the formula alone."""
        work = 0 if self.script in DOWNLOADS else self.work_ms / 1000
        return START_SECONDS + TYPICAL_SHARE * work / self.threads


class Forecast:
    def __init__(self, cores: int) -> None:
        self.cores = cores
        self.jobs: dict[str, Job] = {}  # by log
        self.running: dict[int, Job] = {}  # by process

    def plan(self, jobs: Iterable[Job]) -> None:
        self.jobs |= {job.log: job for job in jobs}

    def start(self, process: int, log: str, now: float) -> None:
        self.running[process] = self.jobs.setdefault(log, Job(log, "", 0, 1, 0))
        self.running[process].start = now

    def advance(self, process: int, seconds_left: float, now: float) -> None:
        if (job := self.running.get(process)) and job.script in ONE_LOOP:
            job.end = now + seconds_left

    def finish(self, process: int, now: float) -> None:
        job = self.running.pop(process)
        job.end, job.finished = now, True

    def is_over(self) -> bool:
        return bool(self.jobs) and all(job.finished for job in self.jobs.values())

    def is_downloading(self) -> bool:
        return any(job.script in DOWNLOADS for job in self.running.values())

    def seconds_left(self, now: float) -> float:
        """The jobs of a level share the cores, and take no less than the longest of them."""
        paces = self._paces()
        usual_pace = median([1, *paces.values()])
        longest: dict[int, float] = defaultdict(float)
        shared: dict[int, float] = defaultdict(float)
        for job in (job for job in self.jobs.values() if not job.finished):
            left = job.expected * paces.get(job.script, usual_pace)
            if job.start is not None:
                # A job that has outrun its time is given a part of that time again.
                end = job.start + left if job.end is None else job.end
                left = max(end - now, (now - end) / 2)
            longest[job.level] = max(longest[job.level], left)
            shared[job.level] += left * job.threads / self.cores
        return sum(max(longest[level], shared[level]) for level in longest)

    def _paces(self) -> dict[str, float]:
        """For each script that has been timed, its jobs' real time over their expected time."""
        real: dict[str, float] = defaultdict(float)
        expected: dict[str, float] = defaultdict(float)
        for job in self.jobs.values():
            if job.start is not None and job.end is not None and job.script not in DOWNLOADS:
                real[job.script] += job.end - job.start
                expected[job.script] += job.expected
        return {script: real[script] / expected[script] for script in real}
