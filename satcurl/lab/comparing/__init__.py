"""Comparing encodings: the same questions for all, and the measures that explain the result."""
