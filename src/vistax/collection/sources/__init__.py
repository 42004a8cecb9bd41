"""Collections that vistax supplies itself: the demo, and published ones that it downloads."""
