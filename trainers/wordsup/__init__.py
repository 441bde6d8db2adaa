"""WordSup (Hu et al. 2017): a character detector that learns from word boxes."""
