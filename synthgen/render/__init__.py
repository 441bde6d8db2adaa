"""(recipe, seed, index) to a sample."""
