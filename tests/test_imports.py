"""The pattern that follows imports sees what Python does, and a job's code has all its files."""

import ast

from workflows import ROOT

from vistax.imports import PACKAGE, imported_by, source_file
from vistax.workflow.plan.code import files_run_by


def parsed_imports(node):
    if isinstance(node, ast.ImportFrom):
        yield from (node.module, *(f"{node.module}.{each.name}" for each in node.names))
    elif isinstance(node, ast.Import):
        yield from (each.name for each in node.names)
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from parsed_imports(child)


def test_the_pattern_finds_the_imports_that_pythons_parser_finds():
    for path in [*PACKAGE.rglob("*.py"), *ROOT.glob("scripts/*.py")]:
        source = path.read_text(encoding="utf-8")
        names = {name for name in parsed_imports(ast.parse(source)) if name.startswith("vistax")}
        assert imported_by(source) == set(filter(source_file, names)), path


def test_a_module_that_a_table_names_counts_only_where_it_is_picked():
    picked = frozenset(["vistax.taxonomy.phylip:fitch"])
    added = files_run_by("stack", picked) - files_run_by("stack", frozenset())
    assert {PACKAGE / "taxonomy/phylip.py", PACKAGE / "taxonomy/tree.py"} <= added
    assert PACKAGE / "taxonomy/montecarlo.py" not in added
