-- The names and titles of confidential projects, by which a price history or a lesson might tell of them.
CREATE TABLE secret_names (project TEXT NOT NULL, name TEXT NOT NULL, PRIMARY KEY (project, name)) WITHOUT ROWID;
INSERT INTO secret_names
    SELECT name, name FROM projects WHERE confidential AND run AND NOT gone
    UNION SELECT name, json_extract(summary, '$.title') FROM projects JOIN summaries ON project = name
    WHERE confidential AND NOT gone;

-- Judged proposals that came to rest on a confidential note, after other projects may have quoted the verdict.
CREATE TABLE secret_proposals (project TEXT NOT NULL, title TEXT NOT NULL, PRIMARY KEY (project, title)) WITHOUT ROWID;
INSERT INTO secret_proposals SELECT DISTINCT project, json_extract(source, '$.title') FROM taught WHERE confidential;

UPDATE projects SET unpublished = 1, due = max(due, 1), stamp = ''
    WHERE run AND EXISTS (SELECT 1 FROM secret_names UNION ALL SELECT 1 FROM secret_proposals);
-- 2: its records are written, but must be searched for secrets.
UPDATE runs SET published = 2
    WHERE published AND EXISTS (SELECT 1 FROM secret_names UNION ALL SELECT 1 FROM secret_proposals);

-- Each project's answers about column meanings. Of several for one header, the earliest counts.
CREATE TABLE answers (signature TEXT NOT NULL, columns TEXT NOT NULL, project TEXT NOT NULL, UNIQUE (project, signature));
INSERT INTO answers SELECT signature, columns, project FROM headers;
UPDATE projects SET due = max(due, 1) WHERE NOT gone AND EXISTS (SELECT 1 FROM headers);
DROP TABLE headers;
ALTER TABLE answers RENAME TO headers;
