"""Entrants: who takes part in a study, and what makes each the same from run to run."""
