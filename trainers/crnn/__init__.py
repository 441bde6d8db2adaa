"""CRNN (Shi et al. 2015): convolutions, BiLSTM and CTC."""
