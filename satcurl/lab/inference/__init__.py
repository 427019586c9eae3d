"""Why an encoding loses: the inferences that it misses, and the lines that make them in another."""
