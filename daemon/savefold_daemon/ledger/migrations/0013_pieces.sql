-- A blob's content is its pieces in order, and then its own `data`. Versions of a file share the pieces that they have in common.
CREATE TABLE pieces (id INTEGER PRIMARY KEY, digest TEXT NOT NULL UNIQUE, data BLOB NOT NULL);
CREATE TABLE blob_pieces (
    digest TEXT NOT NULL REFERENCES blobs, place INTEGER NOT NULL, piece INTEGER NOT NULL REFERENCES pieces,
    PRIMARY KEY (digest, place)
) WITHOUT ROWID;
CREATE INDEX blob_pieces_by_piece ON blob_pieces (piece);
CREATE TRIGGER forget_blob AFTER DELETE ON blobs BEGIN DELETE FROM blob_pieces WHERE digest = old.digest; END;
CREATE TRIGGER forget_piece AFTER DELETE ON blob_pieces BEGIN
    DELETE FROM pieces WHERE id = old.piece AND NOT EXISTS (SELECT 1 FROM blob_pieces WHERE piece = old.piece);
END;
