-- Each project's latest consultation of the model.
CREATE TABLE consultations (
    project TEXT PRIMARY KEY,
    number INTEGER NOT NULL,
    basis TEXT NOT NULL,                 -- the bundle that it is about
    state TEXT NOT NULL,                 -- begun, waiting, parked or done
    terms TEXT NOT NULL,                 -- the settings that it last ran under
    retry_at REAL NOT NULL,
    strikes INTEGER NOT NULL,            -- attempts in a row that the provider failed
    asked TEXT NOT NULL,                 -- the `revise` verdicts that it answers
    answered TEXT NOT NULL,              -- those that earlier ones answered
    briefing TEXT NOT NULL,              -- until it is done
    result TEXT REFERENCES blobs,
    stopped INTEGER NOT NULL             -- the result has a stop
);

-- Each request, entered at its worst case before it is sent.
CREATE TABLE model_requests (
    number INTEGER PRIMARY KEY,
    project TEXT NOT NULL,
    run TEXT NOT NULL,                   -- whose budget it counts against
    at REAL NOT NULL,
    day TEXT NOT NULL,
    model TEXT NOT NULL,
    state TEXT NOT NULL,                 -- reserved, answered, or refused at no cost
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cached_tokens INTEGER NOT NULL DEFAULT 0,
    usd REAL NOT NULL
);
CREATE INDEX model_requests_by_run ON model_requests (project, run);
CREATE INDEX model_requests_by_day ON model_requests (day, usd);

-- The bodies that no run has recorded yet, and those of `ask`, which has no run.
CREATE TABLE model_sent (request INTEGER PRIMARY KEY REFERENCES model_requests, body BLOB NOT NULL);

CREATE TABLE model_answers (
    digest TEXT PRIMARY KEY,             -- of the request's body
    project TEXT NOT NULL,
    used REAL NOT NULL,
    reply BLOB NOT NULL
);
