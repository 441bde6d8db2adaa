"""Other programs' formats. One module reads and writes each, and `table.py` lists them."""
