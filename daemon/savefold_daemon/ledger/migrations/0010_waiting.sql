-- The stored summaries do not say what waits since when, and rank by the chances of their own run.
UPDATE portfolio SET totals = json_remove(totals, '$.overtaken');
UPDATE projects SET due = 2 WHERE NOT gone;
