"""Pretrained networks: their weights, graphs and runtimes, and the views that they are shown."""
