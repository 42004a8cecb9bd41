"""Web pages, each in a folder of its own, and the list of figures that the report may show."""
