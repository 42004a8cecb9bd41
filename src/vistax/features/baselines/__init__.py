"""Simple features to compare with: colours, the census transform, fragments and wavelets."""
