-- The summary that a cloud export gave, by the file's digest and, to spare working that out, by its size and times.
CREATE TABLE exports (
    source TEXT NOT NULL, recipe TEXT NOT NULL, stamp TEXT NOT NULL, summary TEXT NOT NULL,
    PRIMARY KEY (source, recipe, stamp)
) WITHOUT ROWID;
CREATE INDEX exports_by_stamp ON exports (stamp);
CREATE INDEX exports_by_summary ON exports (summary);
CREATE TRIGGER forget_export AFTER DELETE ON blobs BEGIN DELETE FROM exports WHERE summary = old.digest; END;
