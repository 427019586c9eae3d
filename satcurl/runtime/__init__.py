"""Limits, child processes and atomic files. Knows no puzzle."""
