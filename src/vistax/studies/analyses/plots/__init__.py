"""The analyses' plots."""
