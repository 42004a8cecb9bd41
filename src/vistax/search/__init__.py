"""Answer with a saved model."""
