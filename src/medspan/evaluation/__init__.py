"""Scoring predictions against gold answers."""
