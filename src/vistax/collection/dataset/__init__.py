"""Labelled rows, with their categories as numbers, their splits and their folds."""
