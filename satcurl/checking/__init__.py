"""Testing an encoding against search, and shrinking what fails."""
