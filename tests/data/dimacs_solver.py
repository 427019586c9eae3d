import sys

from pysat.solvers import Glucose42

with open(sys.argv[1]) as lines, Glucose42() as solver:  # noqa: PTH123
    for line in list(lines)[1:]:
        solver.add_clause([int(word) for word in line.split()[:-1]])
    if solver.solve():
        print("s SATISFIABLE\nv", *solver.get_model(), 0)
        sys.exit(10)
    print("s UNSATISFIABLE")
    sys.exit(20)
