"""The plan under a budget. Money is in whole cents here, so that a budget holds exactly."""
