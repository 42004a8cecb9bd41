"""Where PHYLIP's programs are, and how long they take. Light enough to import in a Snakefile."""

import shutil

from vistax.errors import UserError

# Measured with PHYLIP 3.697 on one core. Time grows as categories ** 4 for both programs.
SECONDS_FOR_64 = {"fitch": 10.0, "kitsch": 1.0}


def require_phylip(program: str) -> list[str]:
    """The command that starts `fitch` or `kitsch`."""
    if path := shutil.which(program):
        return [path]
    if path := shutil.which("phylip"):  # on Debian, the command is `phylip fitch`
        return [path, program]
    raise UserError(
        f"The method {program} needs PHYLIP, and neither `{program}` nor `phylip` is on PATH. "
        "Install it (Debian, Ubuntu: `sudo apt install phylip`; elsewhere: "
        "https://phylipweb.github.io/phylip/), or use nj or upgma, which need no outside program."
    )


def expected_seconds(
    program: str, categories: int, phylip_global: bool = False, phylip_jumble: int = 0
) -> float:
    """Roughly how long one run takes."""
    rearranging = 5 if phylip_global and program == "fitch" else 1
    return SECONDS_FOR_64[program] * (categories / 64) ** 4 * rearranging * max(phylip_jumble, 1)


def rough_duration(seconds: float) -> str:
    """A duration in words, rounded as befits an estimate: `about 43 minutes`."""
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"about {float(f'{seconds / size:.2g}'):,.0f} {unit}"
    return f"about {max(seconds, 2):.0f} seconds"
