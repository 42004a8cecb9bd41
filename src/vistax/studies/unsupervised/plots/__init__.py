"""The plots of a taxonomy that was learned without labels."""
