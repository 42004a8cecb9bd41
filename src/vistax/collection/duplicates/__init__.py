"""Find twins, which are copies of one picture, so that no split parts them."""
