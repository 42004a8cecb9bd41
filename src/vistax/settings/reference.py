"""The commented defaults, the schema and the reference page, all from the one model.

`python -m vistax.settings.reference config` rewrites them, and a test fails when they are stale.
"""

import json
import sys
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

import yaml

from vistax.settings.model import SECTIONS, Settings

INTRODUCTION = """\
# Settings

Give settings on the command line, in a file, or both. Later sources win: the defaults,
`config/config.yaml` in the working directory, `--configfile FILE`, then `--config KEY=VALUE`.

```sh
snakemake -j 8 --config images=photos ntrain=10,20 splits=3 'exclude=[misc, old]'
snakemake -j 8 --configfile config/presets/caltech256.yaml
```

The presets `caltech101` and `caltech256` download, verify and unpack the full sets into
`resources/`. A relative path may start from the working directory or from where the command was
typed. A name that looks like a number needs quotes of its own: `--config "clutter='007'"`.

Most people need only the first table. [The method](../docs/method.md#terms) explains the terms.
"""
MOST_USED = (
    *("images", "exclude", "category_level", "group_column", "features", "vectors"),
    *("ntrain", "splits", "classifier", "given_tree", "subset", "experiments"),
)


def _sections() -> Iterator[tuple[str, Sequence[str]]]:
    """Each heading, and the names of its settings. A setting stands under one heading."""
    yield "The settings that most people need", MOST_USED
    for section in SECTIONS:
        yield str(section.__doc__), [key for key in section.__annotations__ if key not in MOST_USED]


def _entries(names: Sequence[str]) -> Iterator[tuple[str, str, str]]:
    """Each setting's name, default as YAML, and help."""
    for name in names:
        field = Settings.model_fields[name]
        default = yaml.safe_dump([field.default], default_flow_style=True, width=1000)[1:-2]
        yield name, default, " ".join((field.description or "").split())


def commented_defaults() -> str:
    lines = ["# vistax settings, at their defaults. --configfile and --config override them."]
    for heading, names in _sections():
        lines += ["", f"# ---- {heading} ----"]
        for name, default, help_text in _entries(names):
            lines += ["", *(f"# {line}" for line in textwrap.wrap(help_text, 98))]
            lines.append(f"{name}: {default}")
    return "\n".join(lines) + "\n"


def reference_page() -> str:
    lines = [INTRODUCTION.rstrip()]
    for heading, names in _sections():
        lines += ["", f"## {heading}", "", "| key | default | meaning |", "| --- | --- | --- |"]
        lines += [f"| `{name}` | `{default}` | {text} |" for name, default, text in _entries(names)]
    return "\n".join(lines) + "\n"


def generated_files() -> dict[str, str]:
    return {
        "config.yaml": commented_defaults(),
        "config.schema.json": json.dumps(Settings.model_json_schema(), indent=1) + "\n",
        "README.md": reference_page(),
    }


if __name__ == "__main__":
    for file_name, text in generated_files().items():
        (Path(sys.argv[1]) / file_name).write_text(text, encoding="utf-8")
