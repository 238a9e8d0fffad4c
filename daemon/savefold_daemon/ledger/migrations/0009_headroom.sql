-- Stored packets count price checks on an estimate as savings, and have no outlook.
UPDATE projects SET due = max(due, 1) WHERE NOT gone;
