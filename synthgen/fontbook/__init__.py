"""Finding, vetting and indexing fonts."""
