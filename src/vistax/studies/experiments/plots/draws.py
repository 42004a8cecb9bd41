"""The heading of a figure whose bands are over random draws."""

import pandas as pd

from vistax.plots.series import titled, trained_on


def heading(title: str, rows: pd.DataFrame, *details: str) -> str:
    draws = rows["draw"].nunique()
    spread = "one draw" if draws == 1 else f"mean and range of {draws} draws"
    return titled(title, trained_on(rows), *details, spread)
