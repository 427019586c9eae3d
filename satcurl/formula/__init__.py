"""Boolean formulas, and their lowering to CNF and to CP-SAT's model. Knows no puzzle."""
