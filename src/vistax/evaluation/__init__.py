"""Measure a model: its accuracy, how well its promise holds, and its speed."""
