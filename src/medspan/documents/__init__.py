"""Documents: reading them, and finding their headings, lists and sentences."""
