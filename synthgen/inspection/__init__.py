"""Looking at a data set: `check`, sheets and the report."""
