"""Limits on time and memory, child processes and files. Knows no puzzle."""
