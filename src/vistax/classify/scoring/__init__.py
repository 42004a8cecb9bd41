"""Fast ways to score new vectors with a fitted model, and to time them."""
