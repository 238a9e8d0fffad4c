-- Stored packets count price checks on an estimate as savings, and have no outlook.
UPDATE projects SET due = max(due, 1) WHERE NOT gone;

-- A lesson called every outcome saved, that of a price check on an estimate too.
UPDATE taught SET source = replace(source, '"figure":"saved ', '"figure":"outcome ');
