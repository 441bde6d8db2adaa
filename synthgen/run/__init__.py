"""Index ranges to workers to the store."""
