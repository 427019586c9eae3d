"""Seeded families of boards."""
