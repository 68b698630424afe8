"""The sections of bench.py, and what they share."""
