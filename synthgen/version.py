"""The release. Each one draws other samples, so only the one that began a data set adds to it."""

VERSION = "0.3.0"
