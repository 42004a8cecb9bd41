"""Read and write tables: vistax's own TSV files, and those that users bring."""

from vistax.tables.tsv import format_row, read_frame, read_table, stack_tables, write_table

__all__ = ["format_row", "read_frame", "read_table", "stack_tables", "write_table"]
