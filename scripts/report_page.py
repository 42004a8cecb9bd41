"""Write the report."""

from pathlib import Path

from vistax.pages.report.advice.run import Decided, Run
from vistax.pages.report.page import Report, write_report
from vistax.settings.model import Settings
from vistax.workflow.run.correcting import read_screened
from vistax.workflow.run.job import Job


def main(job: Job) -> None:
    tables = {path.removeprefix("results/").removesuffix(".tsv"): path for path in job.input.tables}
    screened, correcting = job.input.screened, job.settings["correcting"]
    decided = Decided.of(read_screened(screened, correcting)) if correcting else Decided()
    report = Report(
        title=job.settings["title"],
        run=Run(tables, screened, decided, job.settings),
        figures={Path(path).stem: path for path in job.input.figures},
        tree_page=job.input.tree_page,
        tree_method=job.settings["method"],
        is_models_tree=job.settings["is_models_tree"],
        settings=job.settings["config"],
        defaults=Settings().model_dump(mode="json"),
    )
    write_report(report, job.output["page"])
