"""What is due, one project's job, and the intake and settlement of verdicts."""
