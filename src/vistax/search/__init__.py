"""Answering with a saved model, and measuring how fast that is."""
