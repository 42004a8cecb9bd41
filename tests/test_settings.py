import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from workflows import ROOT, snakemake

from vistax.errors import UserError
from vistax.settings.check import check_settings
from vistax.settings.model import Settings
from vistax.settings.reference import generated_files

ARCHIVE = {"name": "set", "url": "file:///set.tar", "md5": "0" * 32, "folder": "Objects"}


@pytest.mark.parametrize("name", generated_files())
def test_the_generated_files_are_up_to_date(name):
    up_to_date = (ROOT / "config" / name).read_text(encoding="utf-8") == generated_files()[name]
    assert up_to_date, "run: python -m vistax.settings.reference config"


def test_the_commented_defaults_are_the_defaults():
    written = yaml.safe_load(generated_files()["config.yaml"])
    assert written.keys() == Settings.model_fields.keys()
    assert check_settings(written) == check_settings({})


@pytest.mark.parametrize(
    ("config", "parts"),
    [
        ({"ntrian": 5}, ["'ntrian'", "Did you mean 'ntrain'?"]),
        ({"Depth": 2}, ["Did you mean 'depth'?"]),
        ({"qqq": 1}, ["'qqq'", "config/README.md"]),
        ({"tree": {"depth": 3}}, ["move 'depth' to the top level"]),
        ({"ntrain": "ten"}, ["'ten' for ntrain", "whole number", "or all"]),
        ({"ntrain": "10 20"}, ["commas"]),
        ({"ntrain": 2.5}, ["whole number"]),
        ({"ntrain": True}, ["a number"]),
        ({"leakage": []}, ["one value at least"]),
        ({"ntest": "all"}, ["or null"]),
        ({"leakage": [0, 50]}, ["50 for leakage", "equal to 1"]),
        ({"leakage": float("nan")}, ["finite"]),
        ({"methods": "random,spectal"}, ["Did you mean 'spectral'?"]),
        ({"methods": "given"}, ["set given_tree"]),
        ({"branches": 1}, ["2, or auto"]),
        ({"exact": "maybe"}, ["true or false", "default is false"]),
        ({"exclude": [False]}, ["quotes"]),
        ({"nskip": 8}, ["ntrain=10", "lower nskip"]),
        ({"download": "caltech101"}, ["--configfile config/presets/"]),
        ({"download": {"name": "set"}}, ["lacks its 'url'"]),
        ({"download": ARCHIVE | {"md5": "abc"}}, ["'abc' for download.md5"]),
        ({"download": ARCHIVE | {"floder": "x"}}, ["Did you mean 'folder'?"]),
        ({"dept": 2, "splits": 0}, ["'depth'?", "0 for splits"]),
    ],
    ids=lambda value: ",".join(value) if isinstance(value, dict) else "",
)
def test_a_mistake_is_named_with_its_fix(config, parts):
    with pytest.raises(UserError) as caught:
        check_settings(config)
    assert [part for part in parts if part not in str(caught.value)] == []


@pytest.mark.parametrize(
    ("key", "typed", "meant"),
    [
        ("ntrain", 5, [5]),
        ("ntrain", "30, 10,10", [10, 30]),
        ("ntrain", "all,5", [5, "all"]),
        ("ntest", "null", None),
        ("leakage", ["1", "0.5"], [0.5, 1]),
        ("methods", "spectral,random", ["spectral", "random"]),
        ("exclude", "nuts, mixed", ["nuts, mixed"]),
        ("exclude", [7], ["7"]),
        ("svm_c", "1e-2", 0.01),
    ],
)
def test_values_are_read_as_people_type_them(key, typed, meant):
    assert getattr(check_settings({key: typed}), key) == meant


def test_a_users_own_collection_is_used_whole_and_the_demo_keeps_its_protocol():
    for config, protocol in [({"images": "x"}, (["all"], None)), ({}, ([10], 25))]:
        settings = check_settings(config)
        assert (settings.ntrain, settings.ntest) == protocol


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=4), inner),
    max_leaves=4,
)


@given(VALUES, st.text())
def test_any_value_of_any_key_is_taken_or_refused_in_one_line(value, unknown):
    for key in [*Settings.model_fields, unknown]:
        try:
            check_settings({key: value})
        except UserError as error:
            assert len(str(error).splitlines()) == 1 and repr(key)[1:-1] in str(error)


@pytest.mark.parametrize(
    ("config", "part"),
    [
        ({"ntrian": 5}, "Did you mean 'ntrain'?"),
        ({"images": "nowhere"}, "does not exist"),
        ({"images": "../one"}, "two categories"),
    ],
    ids=["key", "folder", "categories"],
)
def test_the_workflow_stops_with_one_line_before_any_job(tmp_path, small_images, config, part):
    (tmp_path / "one").mkdir()
    (tmp_path / "one" / "only").symlink_to(next(small_images.iterdir()))
    done = snakemake(tmp_path / "work", check=False, **config)
    ours = [line for line in done.stderr.splitlines() if line.startswith("vistax: ")]
    assert done.returncode == 2 and len(ours) == 1 and part in ours[0]
    assert "Traceback" not in done.stderr and not (tmp_path / "work" / "results").exists()
