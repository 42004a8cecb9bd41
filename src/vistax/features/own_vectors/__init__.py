"""Vectors that the user brings or exports: their files, their labels and their scale."""
