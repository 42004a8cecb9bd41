"""The project's own rules: imports run one way, and the docs' links and targets exist."""

import re

import pytest
from workflows import ROOT

from vistax.figures.catalogue import FIGURES

LAYERS = [
    *(
        ["tables"],
        ["images"],
        ["dataset"],
        ["encoders"],
        ["features"],
        ["match"],
        ["classify"],
        ["taxonomy"],
    ),
    *(["cascade", "indexes"], ["model"], ["search"]),
    ["audit", "unsupervised", "experiments", "analyses"],
    *(["figures"], ["settings"], ["workflow", "estimators"], ["cli"]),
]
RANK = {package: rank for rank, layer in enumerate(LAYERS) for package in layer}
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("[cr]*/README.md")]


def test_imports_run_one_way():
    wrong = []
    for path in (ROOT / "src/vistax").rglob("*.py"):
        own, text = path.relative_to(ROOT / "src/vistax").parts[0], path.read_text()
        rank = -1 if own.endswith(".py") else RANK[own]
        imported = set(re.findall(r"^\s*(?:from|import) vistax\.(\w+)", text, re.MULTILINE))
        wrong += [(path.name, name) for name in imported - {own} if RANK.get(name, -2) >= rank]
        may_import_snakemake = path.stem in ("snakemake_internals", "cluster_fixes") or own == "cli"
        if (
            re.search(r"^\s*(from|import) snakemake", text, re.MULTILINE)
            and not may_import_snakemake
        ):
            wrong.append((path.name, "snakemake"))
    assert not wrong


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]


def test_every_figure_is_listed():
    listed = (ROOT / "results/README.md").read_text()
    assert not [name for name in FIGURES if f"`{name}." not in listed]
