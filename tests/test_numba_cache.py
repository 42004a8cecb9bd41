"""Compiled code follows edits to the modules that it uses. Each test edits a copy of vistax."""

import os
import shutil
import subprocess
import sys

import pytest
from workflows import ROOT

MODULES = {
    "constant": "STEP = 1\n",
    "callee": """
from numba import njit
from vistax import constant

@njit(cache=True)
def step():
    return constant.STEP
""",
    "caller": """
from numba import njit
from vistax.callee import (
    step,
)

@njit(cache=True)
def answer():
    return 10 * step()
""",
}
ASK = "from vistax.caller import answer; print(answer(), bool(answer.stats.cache_hits))"


@pytest.fixture
def package(tmp_path):
    copy = tmp_path / "vistax"
    shutil.copytree(ROOT / "src/vistax", copy, ignore=shutil.ignore_patterns("__pycache__"))
    for name, text in MODULES.items():
        (copy / f"{name}.py").write_text(text)
    return copy


def python(package, program, **env):
    inherited = {key: value for key, value in os.environ.items() if not key.startswith("NUMBA_")}
    command = [sys.executable, "-B", "-c", program]
    return subprocess.check_output(command, cwd=package.parent, env=inherited | env, text=True)


def test_only_an_edit_to_a_module_in_use_compiles_again(package):
    assert python(package, ASK) == "10 False\n"
    (package / "errors.py").write_text("# not used by the compiled function\n")
    assert python(package, f"import numba; {ASK}") == "10 True\n"
    # This session still holds the old constant. What it compiles must not pass for the new one's.
    edit = "open('vistax/constant.py', 'w').write('STEP = 2')"
    assert python(package, f"import vistax.constant; {edit}; {ASK}").startswith("10 ")
    assert python(package, ASK) == "20 False\n"


@pytest.mark.parametrize("variable", ["XDG_CACHE_HOME", "NUMBA_CACHE_DIR"])
def test_a_cache_outside_the_package_follows_edits_too(package, tmp_path, variable):
    (package / "__pycache__").touch()  # as good as a read-only folder, even for root
    env = {variable: str(tmp_path / "cache"), "HOME": str(tmp_path / "cache")}
    assert python(package, ASK, **env) == "10 False\n"
    assert list((tmp_path / "cache").rglob("caller.answer*.nbi"))
    (package / "callee.py").write_text(MODULES["callee"].replace("return", "return 2 +"))
    assert python(package, ASK, **env) == "30 False\n"


def test_a_read_only_package_and_home_do_not_stop_numba(package, tmp_path):
    (package / "__pycache__").touch()
    nowhere = str(package / "__pycache__")
    env = {"XDG_CACHE_HOME": nowhere, "HOME": nowhere, "TMPDIR": str(tmp_path)}
    assert python(package, ASK, **env) == "10 False\n"
    assert list(tmp_path.iterdir()) == [package]


def test_edits_are_followed_after_numba_has_read_its_settings_again(package):
    reread = "import os, vistax, numba; os.environ['NUMBA_OPT'] = '2'; numba.config.reload_config()"
    assert python(package, f"{reread}; {ASK}") == "10 False\n"
    (package / "constant.py").write_text("STEP = 3")
    assert python(package, f"{reread}; {ASK}") == "30 False\n"


def test_other_packages_functions_are_cached_as_usual(package):
    (package.parent / "other.py").write_text(MODULES["callee"])
    assert python(package, "import vistax, other; print(other.step())") == "1\n"
    assert list(package.parent.glob("__pycache__/other.step-5.py*.nbi"))


def test_importing_vistax_does_not_import_numba(package):
    assert python(package, "import sys, vistax.errors; print('numba' in sys.modules)") == "False\n"


def test_an_svm_from_the_cache_is_fitted_without_numbas_compiler(package):
    fit = (
        "import sys, numpy as np; from vistax.classify.dual import Solver;"
        "print(Solver(np.eye(2)).fit(np.array([5, -5]))[2].round(2), 'scipy.linalg' in sys.modules)"
    )
    assert python(package, fit) == "[ 1. -1.] True\n"
    assert python(package, fit) == "[ 1. -1.] False\n"
