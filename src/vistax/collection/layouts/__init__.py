"""List a collection's files and labels, whichever way they are laid out."""
