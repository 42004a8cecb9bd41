"""The project's own rules: imports run one way, and the docs' links and targets exist."""

import re
from collections import defaultdict
from graphlib import TopologicalSorter

import pytest
from workflows import ROOT

from vistax.imports import PACKAGE, imported_by, source_file
from vistax.pages.catalogue import FIGURES
from vistax.workflow.plan.code import files_run_by

# Each package's subpackages. One may import only those in the layers before its own.
LAYERS = {
    "vistax": """
        tables | collection | encoders | features | match | classify | taxonomy | cascade indexes
        | model | search | evaluation | audit labelling | plots | studies | pages | settings
        | workflow estimators | server | cli""",
    "vistax.classify": "scoring | blend",
    "vistax.collection": "sources decoding | layouts | duplicates | dataset correcting",
    "vistax.features": "storage visual_words | baselines own_vectors",
    "vistax.model": "counting export",
    "vistax.pages": "report review tree | label",
    "vistax.pages.report": "advice",
    "vistax.studies": "experiments unsupervised | analyses",
    "vistax.studies.analyses": "plots",
    "vistax.studies.experiments": "plots",
    "vistax.studies.unsupervised": "plots",
    "vistax.workflow": "run | plan | compat",
    "vistax.workflow.plan": "jobs",
}
PAGES = [ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("[cr]*/README.md")]


def name_of(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)


SOURCES = {name_of(path): path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")}
PACKAGES = sorted(name_of(path.parent) for path in PACKAGE.rglob("__init__.py"))


def imports_within(package):
    """For each module or subpackage of this package, the others there that it imports."""
    found = defaultdict(set)

    def member(module):
        return module.removeprefix(f"{package}.").split(".")[0]

    for module, source in SOURCES.items():
        if module.startswith(f"{package}."):
            imported = imported_by(source.replace("TYPE_CHECKING", "True"))  # those for mypy too
            members = {member(name) for name in imported if name.startswith(f"{package}.")}
            found[member(module)] |= members - {member(module)}
    return found


@pytest.mark.parametrize("package", PACKAGES)
def test_no_imports_go_round_in_a_circle(package):
    TopologicalSorter(imports_within(package)).prepare()  # raises CycleError, with the circle


@pytest.mark.parametrize("package", PACKAGES)
def test_subpackages_import_in_their_order(package):
    layers = LAYERS.get(package, "").split("|")
    rank = {name: number for number, layer in enumerate(layers) for name in layer.split()}
    subpackages = {
        name.rpartition(".")[2] for name in PACKAGES if name.rpartition(".")[0] == package
    }
    assert subpackages <= set(rank), "give each subpackage a place in LAYERS"
    for own, imported in imports_within(package).items():
        if own in rank or package == "vistax":  # whose own modules serve every package
            later = {name for name in imported & set(rank) if rank[name] >= rank.get(own, 0)}
            assert not later, f"{package}.{own} imports {later}"


def test_only_the_command_and_compat_import_snakemake():
    imports = re.compile(r"^\s*(from|import) snakemake", re.MULTILINE)
    importers = [module for module, source in SOURCES.items() if imports.search(source)]
    assert not [
        m for m in importers if not m.startswith(("vistax.cli.", "vistax.workflow.compat."))
    ]


def test_what_a_table_names_as_text_exists():
    named = re.findall(r'"(vistax\.[\w.]+):(\w+)"', "".join(SOURCES.values()))
    assert named and not [(m, name) for m, name in named if name not in SOURCES.get(m, "")]


@pytest.mark.parametrize(
    ("page", "script"),
    [("report", "report_page"), ("review", "review_page"), ("tree", "taxonomy_page")],
)
def test_a_page_is_made_from_every_file_in_its_folder_and_none_of_another_page(page, script):
    folder = source_file(f"vistax.pages.{page}").parent
    own = {path for path in folder.glob("*.*") if path.name != "__init__.py"}
    used = files_run_by(script, frozenset())
    assert own <= used
    assert all(path.parent == folder for path in used if path.suffix != ".py")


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
