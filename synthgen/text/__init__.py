"""What to write: corpora, patterns, case and charsets. `writer.Writer` is the way in."""
