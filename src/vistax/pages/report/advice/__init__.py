"""What the report tells the keeper of a collection, all computed from the tables of a run."""
