"""Other programs' formats, one to a module."""
