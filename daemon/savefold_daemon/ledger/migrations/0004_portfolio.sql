-- What the portfolio needs of each project's last run. An unstated currency is ''.
CREATE TABLE portfolio (
    project TEXT NOT NULL,
    currency TEXT NOT NULL,
    totals TEXT NOT NULL,
    steps BLOB NOT NULL,                 -- of the funding ladder
    draws BLOB NOT NULL,
    PRIMARY KEY (project, currency)
);

-- What each project offers to a plan.
CREATE TABLE menus (
    project TEXT NOT NULL,
    currency TEXT NOT NULL,
    offers INTEGER NOT NULL,
    menu TEXT NOT NULL,
    PRIMARY KEY (project, currency)
);

-- Each project's largest opportunities and outcomes.
CREATE TABLE highlights (
    project TEXT NOT NULL,
    currency TEXT NOT NULL,
    kind TEXT NOT NULL,
    id TEXT NOT NULL,
    rank REAL NOT NULL,
    body TEXT NOT NULL,
    PRIMARY KEY (project, id)
) WITHOUT ROWID;
CREATE INDEX highlights_by_rank ON highlights (currency, kind, rank DESC, project, id);
