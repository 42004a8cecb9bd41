"""What runs while the DAG is built: the survey of the collection, and each job's needs."""
