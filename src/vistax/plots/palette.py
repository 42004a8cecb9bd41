"""Colours that stay apart for colour-blind readers, and are dark enough for thin lines."""

COLOURS = ("#0072b2", "#d55e00", "#009e73", "#aa4499", "#b8860b", "#332288", "#3a9fd1", "#882255")
GREY = "#666666"
