-- `name` is now the project's key, which never changes. Its folder is one of its attributes.
ALTER TABLE projects ADD COLUMN folder TEXT NOT NULL DEFAULT '';
ALTER TABLE projects ADD COLUMN names TEXT NOT NULL DEFAULT '';      -- those that it has had, between slashes
ALTER TABLE projects ADD COLUMN identity TEXT NOT NULL DEFAULT '';
ALTER TABLE projects ADD COLUMN present INTEGER NOT NULL DEFAULT 0;  -- its folder holds it
ALTER TABLE projects ADD COLUMN marked INTEGER NOT NULL DEFAULT 0;   -- its verdicts/ has told whose it is
ALTER TABLE projects ADD COLUMN sighting TEXT NOT NULL DEFAULT '';   -- the folder, when it was recognised
ALTER TABLE projects ADD COLUMN newest INTEGER NOT NULL DEFAULT 0;   -- the latest ctime of the files last read
ALTER TABLE projects ADD COLUMN first_seen INTEGER NOT NULL DEFAULT 0;  -- the chain's length then
ALTER TABLE projects ADD COLUMN copy_of TEXT NOT NULL DEFAULT '';
ALTER TABLE projects ADD COLUMN closed INTEGER NOT NULL DEFAULT 0;
ALTER TABLE projects ADD COLUMN dropped INTEGER NOT NULL DEFAULT 0;
CREATE INDEX projects_by_folder ON projects (folder);
CREATE INDEX projects_by_identity ON projects (identity);
CREATE INDEX projects_missing ON projects (dropped) WHERE NOT present;

-- The digest of each state of its files that a project has been run on.
CREATE TABLE revisions (
    bundle TEXT NOT NULL,
    project TEXT NOT NULL,
    PRIMARY KEY (bundle, project)
) WITHOUT ROWID;
INSERT INTO revisions SELECT bundle, name FROM projects WHERE NOT gone;

UPDATE projects SET folder = name, names = name, identity = lower(hex(randomblob(16))), present = NOT gone,
    marked = name IN (SELECT project FROM promoted_files WHERE state != 'due');

-- A project with verdicts is looked at, so that its identity is recorded.
UPDATE projects SET stamp = '' WHERE NOT gone AND name IN (SELECT project FROM verdicts);

-- A removed project's next run puts its approvals back in the portfolio, without all the rest.
UPDATE projects SET due = 2 WHERE gone AND marked;
DELETE FROM summaries WHERE project IN (SELECT name FROM projects WHERE gone);
DELETE FROM portfolio WHERE project IN (SELECT name FROM projects WHERE gone);
DELETE FROM menus WHERE project IN (SELECT name FROM projects WHERE gone);
DELETE FROM highlights WHERE project IN (SELECT name FROM projects WHERE gone);
