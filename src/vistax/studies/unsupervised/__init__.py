"""TAX: a taxonomy of images that have no labels (Bart, Porteous, Perona and Welling, 2008)."""
