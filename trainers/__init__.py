"""CRNN, EAST and WordSup, with one training loop. All but the metrics need the `train` extra."""
