"""The evidence model at run time: its inputs, its two passes and its decoder."""
