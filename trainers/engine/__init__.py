"""What trains any method: the loop, hardware, run folders and the mixture of data."""
