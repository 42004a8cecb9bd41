"""Other views of a collection and its classifiers, and the companion methods' comparison."""
