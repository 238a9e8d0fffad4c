"""Which files and sheets of a bundle count: copies, versions, summaries and parts."""
