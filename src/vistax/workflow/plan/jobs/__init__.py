"""The inputs, settings and resources of each file of rules."""
