"""EAST (Zhou et al. 2017): every pixel predicts whether it is text, and its box."""
