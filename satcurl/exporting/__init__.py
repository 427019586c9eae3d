"""A board, or its model, written for other solvers."""
