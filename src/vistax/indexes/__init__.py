"""Structures that find an image's likely categories without trying them all."""
