"""Real crops to colour statistics and a recipe."""
