"""The rows of a collection: their categories, their groups of twins, their splits and folds."""
