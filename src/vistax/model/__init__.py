"""The steps that fit a model, and the file that stores it."""
