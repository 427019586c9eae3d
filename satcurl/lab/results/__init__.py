"""Reading results folders, and judging their answers. Nothing here runs an entrant."""
