"""The notebook's other experiments: curves, sweeps and the detectors of objects."""
