"""The parts of `make_up`: corrected probabilities, three signs of unknown kinds, and errors."""
