"""What is done with an answer: explaining it, listing its plans, drawing it, judging a plan."""
