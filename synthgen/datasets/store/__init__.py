"""Our own LMDB folders, whole or in shards."""
