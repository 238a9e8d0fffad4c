"""What verdicts teach later runs: the fold."""
