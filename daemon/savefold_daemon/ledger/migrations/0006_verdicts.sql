-- What each file in the inbox says: one verdict, or the items of a list.
CREATE TABLE inbox_entries (
    path BLOB NOT NULL,
    position INTEGER NOT NULL,
    digest TEXT NOT NULL,                -- of its words; '' if they could not be read
    arrival INTEGER NOT NULL,            -- when they were first found in this file
    verdict INTEGER REFERENCES verdicts,
    refusal TEXT,
    PRIMARY KEY (path, position)
) WITHOUT ROWID;
INSERT INTO inbox_entries
SELECT i.path, 0, coalesce(v.digest, ''), coalesce(v.arrival, 0), i.verdict, i.refusal
FROM inbox i LEFT JOIN verdicts v ON v.number = i.verdict;
CREATE INDEX inbox_entries_by_verdict ON inbox_entries (verdict);
CREATE INDEX inbox_entries_refused ON inbox_entries (path) WHERE refusal IS NOT NULL;

CREATE TABLE new_inbox (
    path BLOB PRIMARY KEY,
    stamp TEXT NOT NULL,                 -- only says when to read the file again
    content TEXT NOT NULL,
    guard TEXT NOT NULL,
    refusal TEXT,                        -- why the file as a whole cannot be read
    present INTEGER NOT NULL DEFAULT 1,
    receipt_due INTEGER NOT NULL DEFAULT 1
) WITHOUT ROWID;
INSERT INTO new_inbox SELECT path, stamp, content, guard, NULL, present, receipt_due FROM inbox;
DROP TABLE inbox;
ALTER TABLE new_inbox RENAME TO inbox;
CREATE INDEX inbox_receipts_due ON inbox (path) WHERE receipt_due;
CREATE INDEX inbox_refused ON inbox (present) WHERE refusal IS NOT NULL;

-- Where each judged proposal stands.
CREATE TABLE new_standings (
    project TEXT NOT NULL,
    idea TEXT NOT NULL,
    lines TEXT NOT NULL,
    proposal TEXT NOT NULL,
    state TEXT NOT NULL,
    body TEXT NOT NULL REFERENCES blobs,
    PRIMARY KEY (project, proposal)
) WITHOUT ROWID;
INSERT OR REPLACE INTO new_standings SELECT * FROM standings ORDER BY state IN ('approved', 'realised');
DROP TABLE standings;
ALTER TABLE new_standings RENAME TO standings;

DROP INDEX verdicts_by_idea;
CREATE INDEX verdicts_by_project ON verdicts (project);
CREATE INDEX verdicts_by_digest ON verdicts (digest);

INSERT INTO notes SELECT 'arrival', coalesce(max(number), 0) FROM verdicts;

-- A receipt names its project's folder.
CREATE TRIGGER receipts_follow_a_move AFTER UPDATE OF folder ON projects WHEN new.folder != old.folder BEGIN
    UPDATE inbox SET receipt_due = present WHERE path IN (
        SELECT e.path FROM verdicts v JOIN inbox_entries e ON e.verdict = v.number WHERE v.project = new.name);
END;

-- An outcome that had counted, and that a later verdict erased, is kept after all.
UPDATE verdicts SET word = 'held' WHERE word = 'refused' AND message LIKE 'Only an approved proposal%' AND EXISTS (
    SELECT 1 FROM chain given JOIN chain counted ON counted.subject = given.subject AND counted.number > given.number
    WHERE given.subject = verdicts.proposal AND given.kind = 'verdict' AND counted.kind = 'promotion'
    AND json_extract(given.body, '$.number') = verdicts.number
    AND json_extract(counted.body, '$.saving') LIKE '%realised%');

-- Earlier verdicts are settled again, by today's rules.
UPDATE projects SET due = max(due, 1) WHERE name IN (SELECT project FROM verdicts);
