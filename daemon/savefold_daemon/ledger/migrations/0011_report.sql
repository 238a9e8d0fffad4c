-- When each saving was proposed, approved and realised. Its days outlive the runs that are pruned.
CREATE TABLE report_entries (
    project TEXT NOT NULL,
    id TEXT NOT NULL,
    title TEXT NOT NULL,
    currency TEXT,
    per TEXT NOT NULL,
    state TEXT NOT NULL,
    forecast REAL NOT NULL,
    proposed_on TEXT NOT NULL,
    proposed REAL NOT NULL,
    approved_on TEXT,
    approved REAL,
    realised_on TEXT,
    realised REAL,
    marks TEXT NOT NULL                  -- by which a later version of it is known
);
CREATE INDEX report_entries_by_project ON report_entries (project);

-- Each question and proposal that people may be told of. Its number stays through all its versions.
CREATE TABLE news (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    project TEXT NOT NULL,
    kind TEXT NOT NULL,                  -- question or proposal
    waiting INTEGER NOT NULL,
    marks TEXT NOT NULL
);
CREATE INDEX news_by_project ON news (project);

-- The projects whose stored runs have still to be read into those two tables.
CREATE TABLE unreported (project TEXT PRIMARY KEY) WITHOUT ROWID;
INSERT INTO unreported SELECT name FROM projects WHERE run;
INSERT OR REPLACE INTO notes SELECT 'overview_due', 'true' FROM unreported LIMIT 1;
