-- What has been read from each of a project's files. `source` is the file's SHA-256, and `data` is compressed.
DELETE FROM blobs WHERE digest IN (SELECT summary FROM exports WHERE recipe LIKE 'cached %');
DROP TRIGGER forget_export;
DROP TABLE exports;
CREATE TABLE cache (
    project TEXT NOT NULL, file TEXT NOT NULL, kind TEXT NOT NULL,
    source TEXT NOT NULL, stamp TEXT NOT NULL, recipe TEXT NOT NULL, data BLOB NOT NULL,
    PRIMARY KEY (project, file, kind)
);
CREATE INDEX cache_by_recipe ON cache (recipe, source);
