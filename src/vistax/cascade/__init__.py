"""The notebook's cascade, which passes an image down a tree while each turn is sure."""
