-- What verdicts have taught. All of it follows from the verdicts that stand, so one can be taken back exactly.

CREATE TABLE taught (
    verdict INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    confidential INTEGER NOT NULL,
    files TEXT NOT NULL,                 -- JSON: the files that its proposal rests on
    source TEXT NOT NULL                 -- JSON: who said what about which proposal
);
CREATE INDEX taught_by_project ON taught (project);

CREATE TABLE votes (
    scope TEXT NOT NULL,
    verdict INTEGER NOT NULL,
    stance TEXT NOT NULL,
    quotable INTEGER NOT NULL,
    words TEXT NOT NULL,                 -- the scope as that verdict's project spells it
    PRIMARY KEY (scope, verdict)
) WITHOUT ROWID;

-- Counted again from a scope's latest votes whenever those change.
CREATE TABLE lessons (
    scope TEXT NOT NULL,
    stance TEXT NOT NULL,
    project TEXT,                        -- set where the scope is one project's own idea
    counter INTEGER NOT NULL,
    verdicts INTEGER NOT NULL,
    newest INTEGER NOT NULL,
    sources TEXT NOT NULL,               -- JSON: verdict numbers
    PRIMARY KEY (scope, stance)
) WITHOUT ROWID;
CREATE INDEX lessons_by_project ON lessons (project, stance, newest) WHERE project IS NOT NULL;

-- Approvals and rejections, summed for all projects, per kind and per project.
CREATE TABLE tallies (key TEXT PRIMARY KEY, sums TEXT NOT NULL) WITHOUT ROWID;

-- Each approval and rejection, as the chance of acceptance sees it.
CREATE TABLE judgements (
    verdict INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    local INTEGER NOT NULL,              -- its reason says nothing about other projects
    body TEXT NOT NULL
);
CREATE INDEX judgements_by_project ON judgements (project);
CREATE INDEX judgements_shared ON judgements (verdict) WHERE NOT local;

-- Experts' own figures and outcomes, as multiples of the unadjusted forecast.
CREATE TABLE figures (
    kind TEXT NOT NULL,
    realised INTEGER NOT NULL,
    verdict INTEGER NOT NULL,
    ratio REAL NOT NULL,
    spread REAL NOT NULL,
    PRIMARY KEY (kind, realised, verdict)
) WITHOUT ROWID;

-- Fitted again from a kind's latest figures whenever those change.
CREATE TABLE corrections (kind TEXT PRIMARY KEY, body TEXT NOT NULL) WITHOUT ROWID;
