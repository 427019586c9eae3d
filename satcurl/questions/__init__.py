"""What users ask after the number: other plans, why -1, and whether their own plan is right."""
