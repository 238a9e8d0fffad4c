-- Content, compressed, by its SHA-256.
CREATE TABLE blobs (digest TEXT PRIMARY KEY, data BLOB NOT NULL);

CREATE TABLE projects (
    name TEXT PRIMARY KEY,
    stamp TEXT NOT NULL DEFAULT '',      -- sizes and times of the files, when they were last read
    bundle TEXT NOT NULL DEFAULT '',     -- digests of the inputs that the last run answers for
    method TEXT NOT NULL DEFAULT '',
    shared TEXT NOT NULL DEFAULT '',
    due INTEGER NOT NULL DEFAULT 0,      -- 1: run, and keep the result if it differs. 2: run
    wake_on TEXT,
    unpublished INTEGER NOT NULL DEFAULT 0,
    gone INTEGER NOT NULL DEFAULT 0,
    run INTEGER NOT NULL DEFAULT 0,
    status TEXT NOT NULL DEFAULT '',
    confidential INTEGER NOT NULL DEFAULT 1,
    calls INTEGER NOT NULL DEFAULT 0     -- how often it has been made due
) WITHOUT ROWID;

-- What `status` and the overview show of each project's last run.
CREATE TABLE summaries (project TEXT PRIMARY KEY, summary TEXT NOT NULL);

CREATE TABLE runs (
    project TEXT NOT NULL,
    number INTEGER NOT NULL,
    id TEXT NOT NULL,
    at TEXT NOT NULL,
    status TEXT NOT NULL,
    substance TEXT NOT NULL,
    inputs TEXT NOT NULL REFERENCES blobs,
    outcome TEXT NOT NULL REFERENCES blobs,
    published INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (project, number)
) WITHOUT ROWID;

-- Every blob that a run needs in order to be replayed.
CREATE TABLE run_blobs (
    project TEXT NOT NULL,
    number INTEGER NOT NULL,
    digest TEXT NOT NULL,
    PRIMARY KEY (project, number, digest)
) WITHOUT ROWID;
CREATE INDEX run_blobs_by_digest ON run_blobs (digest);

-- Each set of figures that a proposal has been issued with.
CREATE TABLE proposals (
    id TEXT NOT NULL,
    figures TEXT NOT NULL,
    project TEXT NOT NULL,
    idea TEXT NOT NULL,
    first_run INTEGER NOT NULL,
    last_run INTEGER NOT NULL,
    issued TEXT NOT NULL,
    confidential INTEGER NOT NULL,
    body TEXT NOT NULL REFERENCES blobs,
    PRIMARY KEY (id, figures)
) WITHOUT ROWID;
CREATE INDEX proposals_by_project ON proposals (project);

CREATE TABLE verdicts (
    number INTEGER PRIMARY KEY,
    digest TEXT NOT NULL,                -- of what it says, however the file was saved
    project TEXT NOT NULL,
    idea TEXT NOT NULL,
    proposal TEXT NOT NULL,
    figures TEXT NOT NULL,
    expert TEXT NOT NULL,
    body TEXT NOT NULL,
    raw BLOB NOT NULL,
    path BLOB NOT NULL,
    owner TEXT NOT NULL,
    received TEXT NOT NULL,
    arrival INTEGER NOT NULL,
    conflict_copy INTEGER NOT NULL,
    roles TEXT,
    word TEXT,                           -- null until it is settled
    message TEXT,
    promoted INTEGER NOT NULL DEFAULT 0,
    taught INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX verdicts_by_idea ON verdicts (project, idea);
CREATE INDEX verdicts_by_proposal ON verdicts (proposal, expert);
CREATE INDEX verdicts_unsettled ON verdicts (project) WHERE word IS NULL;
CREATE INDEX verdicts_void ON verdicts (project) WHERE word IN ('stale', 'refused');
CREATE INDEX verdicts_held ON verdicts (project) WHERE word = 'held';

-- Each file that has been seen in the inbox: either a verdict or a refusal.
CREATE TABLE inbox (
    path BLOB PRIMARY KEY,
    stamp TEXT NOT NULL,
    content TEXT NOT NULL,
    saved INTEGER NOT NULL,
    guard TEXT NOT NULL,
    verdict INTEGER REFERENCES verdicts,
    refusal TEXT,
    present INTEGER NOT NULL DEFAULT 1,
    receipt_due INTEGER NOT NULL DEFAULT 1
) WITHOUT ROWID;
CREATE INDEX inbox_by_verdict ON inbox (verdict);
CREATE INDEX inbox_receipts_due ON inbox (path) WHERE receipt_due;
CREATE INDEX inbox_refused ON inbox (present) WHERE present AND refusal IS NOT NULL;

-- Where each judged idea stands, per version of its lines.
CREATE TABLE standings (
    project TEXT NOT NULL,
    idea TEXT NOT NULL,
    lines TEXT NOT NULL,
    proposal TEXT NOT NULL,
    state TEXT NOT NULL,
    body TEXT NOT NULL REFERENCES blobs,
    PRIMARY KEY (project, idea, lines)
) WITHOUT ROWID;

-- The files of each bundle's verdicts/ folder.
CREATE TABLE promoted_files (
    project TEXT NOT NULL,
    name TEXT NOT NULL,
    text TEXT NOT NULL,
    ours TEXT NOT NULL,                  -- digests of texts that the daemon may have left in the file
    state TEXT NOT NULL,                 -- due, written or edited
    PRIMARY KEY (project, name)
);
CREATE INDEX promoted_files_unwritten ON promoted_files (state, project) WHERE state != 'written';

CREATE TABLE chain (
    number INTEGER PRIMARY KEY,
    at TEXT NOT NULL,
    kind TEXT NOT NULL,
    project TEXT NOT NULL,
    subject TEXT NOT NULL,
    body TEXT NOT NULL,
    hash TEXT NOT NULL
);
CREATE INDEX chain_by_project ON chain (project, kind);
CREATE INDEX chain_by_subject ON chain (subject);

CREATE TABLE headers (signature TEXT PRIMARY KEY, columns TEXT NOT NULL, project TEXT NOT NULL) WITHOUT ROWID;

-- Small named values, as JSON: the adopted shared data, the daemon's health.
CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
