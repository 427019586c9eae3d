"""Running a study: plan the runs, do each in its own limited process, and store the records."""
