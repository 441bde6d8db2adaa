"""Other programs' formats, one to a module. `export.FORMATS` lists those that are written."""
