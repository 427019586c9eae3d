"""Reading results folders: records, verdicts and summaries. Nothing here runs an entrant."""
