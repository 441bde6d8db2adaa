"""Training data for scene-text OCR."""
