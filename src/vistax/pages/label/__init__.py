"""The page on which a person labels new images, and the review as `vistax label` serves it."""
