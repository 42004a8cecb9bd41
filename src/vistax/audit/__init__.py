"""Find what is wrong with a collection: labels, duplicate categories, and stray images."""
