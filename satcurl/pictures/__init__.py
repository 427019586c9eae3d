"""Boards, plans and pruning as text, SVG, PNG and GIF."""
