"""Which settings a run uses, what it says of them, and what the directory remembers."""

from pathlib import Path

import pytest

from vistax.cli.run import without_forget
from vistax.errors import UserError
from vistax.workflow.handover import Front
from vistax.workflow.plan.remembered import remember, remembered, settings_of
from vistax.workflow.plan.run_settings import MODEL, RunSettings
from vistax.workflow.run.provenance import Task
from vistax.workflow.run.settings_file import SETTINGS_FILE, apply_waiting_update


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Commands are typed here, with --directory work."""
    for name in ("photos", "work/results"):
        (tmp_path / name).mkdir(parents=True)
    for name in ("t.nwk", "a.npy", "b.npz", "labels.txt"):
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path


def run(command, forget=(), needs_model=True, fails=False, **typed):
    """The settings that differ from the defaults. `command` is None for plain Snakemake."""
    settings = RunSettings(typed, str(Path.cwd().parent), command and Front(command, forget))
    if needs_model:
        settings.refuse_to_forget()
    settings.remember(needs_model, needs_model)
    if needs_model and not fails:
        MODEL.touch()
        apply_waiting_update()
    return settings.used


def configure(text, folder="."):
    Path(folder, "config").mkdir(exist_ok=True)
    Path(folder, "config/config.yaml").write_text(text)


def test_both_commands_use_what_was_typed_before(home, capsys):
    first = run("train", images="photos", group_column="patient", given_tree="t.nwk")
    assert first == {
        "images": str(home / "photos"),
        "features": "dinov2",
        "group_column": "patient",
        "given_tree": str(home / "t.nwk"),
    }
    assert run("train", images="photos") == run("run") == remembered(".") == first
    said = capsys.readouterr().err
    assert "group_column=patient" in said and "changes" not in said
    run("run", seed="4")
    assert "changes seed from 0 to 4." in capsys.readouterr().err
    assert settings_of(".").seed == 4


def test_three_ways_to_drop_a_setting(capsys):
    run("train", images="photos", group_column="patient", seed=2, exclude="tmp")
    assert "seed" not in run("train", forget=("seed",))
    assert "group_column" not in run("train", group_column="null")
    file = Path(SETTINGS_FILE)
    file.write_text(file.read_text().replace("exclude:\n- tmp\n", ""))
    assert set(run("train")) == set(remembered(".")) == {"images", "features"}
    assert "exclude from [tmp] to []" in capsys.readouterr().err
    file.unlink()
    assert run("run") == {}
    with pytest.raises(UserError, match="Did you mean 'seed'"):
        run("train", forget=("sede",))


def test_a_failure_or_an_experiment_leaves_the_models_settings():
    first = run("train", images="photos", seed=2)
    run("train", fails=True, features="no/such")
    assert run("run", needs_model=False, ntrain=10) == first | {"ntrain": [10]}
    assert run("train") == first
    run("run", forget=("seed",), needs_model=False)
    assert "seed" not in remembered(".")


def test_a_first_training_that_was_stopped_is_remembered():
    first = run("train", fails=True, images="photos", group_column="patient")
    assert run("train", images="photos") == first


def test_plain_snakemake_replaces_the_model_only_when_told_each_change(capsys):
    run("train", images="photos", seed=2)
    with pytest.raises(UserError, match="seed=2 features=dinov2"):
        run(None, images="photos")
    assert "features" not in run(None, needs_model=False, images="photos")
    run(None, images="photos", seed=2, features="vlad")
    assert "features from dinov2 to vlad" in capsys.readouterr().err
    assert run("run")["features"] == "vlad"


def test_plain_snakemake_alone_keeps_its_conventions():
    run(None, images="photos", seed=2)
    assert run("run", needs_model=False)["seed"] == 2
    assert "seed" not in run(None, images="photos")


def test_the_later_of_a_config_file_and_a_command_wins():
    configure("seed: 1\nfeatures: spm\n")
    assert "features" not in run("train", images="photos", seed=0)  # spm is the default
    assert "seed" not in run("train")
    configure("seed: 5\nfeatures: vlad\n")
    assert run("train").items() >= {"seed": 5, "features": "vlad"}.items()
    configure("")
    assert run("train").items() >= {"features": "dinov2"}.items()


def test_a_config_file_where_the_command_is_typed(home, capsys):
    configure("given_tree: t.nwk\n", home)
    assert "given_tree" not in run(None, needs_model=False)
    assert "is not read" in capsys.readouterr().err
    assert run("train", images="photos")["given_tree"] == str(home / "t.nwk")
    configure("samples: another workflow's\n", home)
    assert "given_tree" in run("train") and "is not used" in capsys.readouterr().err


def test_another_kind_of_input_drops_what_cannot_fit_it(home):
    run("train", images="photos", label_column="kind", seed=2)
    vectors = run("train", vectors="a.npy", labels="labels.txt", features="precomputed")
    assert set(vectors) == {"vectors", "labels", "features", "seed"}
    assert run("train", vectors="a.npy", features="precomputed") == vectors
    assert "labels" not in run("train", vectors="b.npz", features="precomputed")
    expected = {"images": str(home / "photos"), "features": "dinov2", "seed": 2}
    assert run("train", images="photos") == expected


@pytest.mark.parametrize(
    "text",
    [
        "# mine\nseed: 1\nexclude:\n- a\n- b\n# why\nwords: 30  # few\n",
        "\ufeff# mine\r\nexclude: [a,\r\n  b]\r\nseed: 1\r\n# why\r\nwords: 30  # few",
    ],
)
def test_an_edit_keeps_the_users_comments(text):
    Path(SETTINGS_FILE).write_text(text, newline="")
    remember(".", {"seed": 2, "clutter": "no: 1"}, forget=["exclude"])
    assert remembered(".") == {"seed": 2, "words": 30, "clutter": "no: 1"}
    assert all(note in Path(SETTINGS_FILE).read_text() for note in ("# mine", "# why", "# few"))


@pytest.mark.parametrize("text", ["seed: [", "- seed", "sede: 1", "seed: many"])
def test_a_mistake_in_the_file_names_the_file(text):
    Path(SETTINGS_FILE).write_text(text)
    with pytest.raises(UserError, match=SETTINGS_FILE):
        run("train")


def test_the_settings_of_an_earlier_release_are_taken_from_its_logs(home):
    MODEL.touch()
    Task("model", {}, {}, {}, {"model": str(MODEL)}, str(home / "photos"), []).record("")
    config = {"images": "photos", "group_column": "patient", "features": "vlad", "seed": 0}
    config |= {"ntrain": ["all"], "ntest": None, "shards": 1, "corrections": "corrections.tsv"}
    config |= {"normalise": True}  # the default of that release
    Path("logs").mkdir()
    Path("logs/snakemake.log").touch()
    line = f"2027-01-01 11:14:43,249 report_page on 1 threads, with { ({'config': config}) }\n"
    Path("logs/report.html.log").write_text(line)
    with pytest.raises(UserError, match="group_column=patient"):
        run(None, images="photos")
    expected = {"images": str(home / "photos"), "group_column": "patient", "features": "vlad"}
    assert run("run") == expected and remembered(".") == expected


def test_forget_is_taken_out_of_snakemakes_arguments():
    given = ["--forget", "seed", "words", "results/a.pdf", "--forget=step", "all", "-n"]
    assert without_forget(given) == (["results/a.pdf", "all", "-n"], ("seed", "words", "step"))
