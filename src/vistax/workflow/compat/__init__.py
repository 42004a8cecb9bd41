"""All that relies on the private interfaces of Snakemake and its plugins."""
