"""Question-answering data files, read into one shape for training, prediction and scoring."""
