"""The files that keep descriptors and vectors between jobs, and between runs."""
