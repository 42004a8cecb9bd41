"""What runs inside a job: how it starts, loads its inputs and records its results."""
