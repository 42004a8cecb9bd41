"""The `vistax` command, and what it hands to Snakemake."""

import os
import subprocess
import sys
from importlib.metadata import version

import pytest
import yaml
from workflows import ROOT

from vistax.cli import main as cli
from vistax.cli.run import with_paths
from vistax.errors import UserError
from vistax.settings.check import check_settings

PROGRAM = [sys.executable, "-c", "from vistax.cli.main import main; raise SystemExit(main())"]


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "personal"))
    monkeypatch.setattr(cli, "_show_log", lambda: None)  # pytest's streams do not outlive a test


def test_version(capsys):
    assert cli.main(["--version"]) == 0
    assert capsys.readouterr().out == f"vistax {version('vistax')}\n"


@pytest.mark.parametrize("command", cli.COMMANDS)
def test_every_command_has_help(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        cli.main([command, "--help"])
    assert capsys.readouterr().out.startswith(f"usage: vistax {command}")


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        (["inti"], "'init'"),
        (["init", "--force"], "vistax init --help"),
        (["taxonomy", "absent.csv"], "absent.csv"),
        (["run", "--configfile", "caltech"], "caltech101, caltech256"),
    ],
)
def test_a_mistake_is_one_line(arguments, advice, capsys):
    assert cli.main(arguments) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert advice in line


def test_an_interrupt_is_quiet(monkeypatch, capsys):
    def interrupted(args):
        raise KeyboardInterrupt

    monkeypatch.setattr(cli.COMMANDS["init"], "run", interrupted)
    assert cli.main(["init"]) == 130
    assert capsys.readouterr().err == ""


def test_run_forwards_its_arguments_untouched(monkeypatch):
    given = ["-n", "a b.pdf", "--version", "--config", "ntrain=[1, 2]", "-j8", "--", "-x", ""]
    started = []
    monkeypatch.setattr(os, "execv", lambda program, command: sys.exit(started.extend(command)))
    with pytest.raises(SystemExit):
        cli.main(["run", *given])
    assert started[-len(given) - 2 :] == ["--snakefile", str(ROOT / "Snakefile"), *given]


def test_reading_the_arguments_imports_nothing_heavy():
    code = "import sys; from vistax.cli.main import main; main([]); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "vistax.cli.predict" in loaded.split()
    assert not {"numpy", "yaml", "pydantic", "snakemake", "rich", "tqdm"} & set(loaded.split())


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("confused_pairs.tsv", ["out/confused_pairs.tsv"]),
        ("confused_pairs.tsv", ["link"]),
        ("confused_pairs.tsv", ["labels.csv", "--groups", "out/confused_pairs.tsv"]),
        ("upgma.nwk", ["labels.csv", "--subset", "out/../out/upgma.nwk"]),
        ("given.nwk", ["labels.csv", "-m", "given", "--given-tree", "out/given.nwk"]),
    ],
)
def test_taxonomy_never_writes_over_an_input(name, arguments, tmp_path, capsys):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / name).write_text("mine")
    (tmp_path / "link").symlink_to(tmp_path / "out" / name)
    assert cli.main(["taxonomy", *arguments, "-o", "out"]) == 2
    assert "write over its input" in capsys.readouterr().err
    assert (tmp_path / "out" / name).read_text() == "mine"


def test_a_closed_pipe_is_quiet():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*PROGRAM, "--help"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_init_writes_the_defaults_and_overwrites_nothing(tmp_path):
    config = tmp_path / "study" / "config" / "config.yaml"
    assert cli.main(["init", "study"]) == 0
    assert check_settings(yaml.safe_load(config.read_text())) == check_settings({})
    config.write_text("ntrain: 3")
    assert cli.main(["init", "study"]) == 2
    assert config.read_text() == "ntrain: 3"


def test_names_become_bundled_paths():
    slurm, preset = str(ROOT / "profiles/slurm"), str(ROOT / "config/presets/caltech101.yaml")
    for name in ("slurm", "profiles/slurm/"):
        assert with_paths(["--profile", name, "slurm"]) == ["--profile", slurm, "slurm"]
    for name in ("caltech101", "config/presets/caltech101.yaml"):
        assert with_paths([f"--configfile={name}", "a.pdf"]) == [f"--configfile={preset}", "a.pdf"]
    untouched = ["-n", "--profile", "none", "--config", "images=caltech101", "--", "slurm"]
    assert with_paths(untouched) == untouched
    with pytest.raises(UserError, match="put it before --configfile"):
        with_paths(["--configfile", "caltech101", "results/leakage_curve.pdf"])


def test_the_users_own_files_come_first(tmp_path):
    assert cli.main(["init", "--profile", "generic"]) == 0
    assert os.access("profiles/generic/status", os.X_OK)
    assert with_paths(["--profile", "generic"])[1] == str(tmp_path / "profiles/generic")
    personal = tmp_path / "personal" / "snakemake" / "slurm"
    personal.mkdir(parents=True)
    (personal / "config.yaml").touch()
    assert with_paths(["--profile", "slurm"])[1] == str(personal)
    (tmp_path / "caltech101.yaml").touch()
    assert with_paths(["--configfile", "caltech101.yaml"])[1] == "caltech101.yaml"


def test_run_reads_the_config_that_init_wrote(tmp_path):
    cli.main(["init"])
    config = tmp_path / "config" / "config.yaml"
    config.write_text(config.read_text().replace("\nshards: ", "\nshards: 3  # "))
    done = subprocess.run([*PROGRAM, "run", "-n", "results/images.tsv"], capture_output=True)
    assert done.returncode == 0
    assert (done.stdout + done.stderr).count(b"rule screen:") == 3


def test_a_relative_path_may_start_where_the_command_was_typed(small_images, tmp_path):
    (tmp_path / "photos").symlink_to(small_images)
    arguments = ["run", "-n", "-d", "out", "results/images.tsv", "--config", "images=photos"]
    done = subprocess.run([*PROGRAM, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
