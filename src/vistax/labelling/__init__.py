"""What to label next, and possible new kinds, from stored vectors alone."""
