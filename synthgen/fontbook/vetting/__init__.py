"""Finding out what a font truly draws."""
