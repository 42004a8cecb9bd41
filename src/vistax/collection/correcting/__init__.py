"""Read the table of corrections, and apply it to a collection's rows."""
