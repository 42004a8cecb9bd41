"""Read an image file as the picture that a person sees in it."""
