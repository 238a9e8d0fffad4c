"""Versions of a long file share their pieces in the ledger."""

import zlib

import pytest

from savefold.common.errors import InputError
from savefold_daemon.ledger.database import Blobs, blob, empty, sha256

ROWS = [f"2026-01-{1 + n % 28:02},Supplier {n % 97},INV{n},{n * n % 9973}\r\n".encode() for n in range(8000)]


def stored(db, content):
    blobs = Blobs(db)
    digest = blobs.add(content)
    blobs.save()
    return digest


def size(db):
    query = "SELECT total(length(data)) FROM (SELECT data FROM blobs UNION ALL SELECT data FROM pieces)"
    return db.execute(query).fetchone()[0]


def test_rows_added_anywhere_take_little_room_and_each_version_outlives_the_others():
    db, versions = empty(), [ROWS[50:-50], ROWS[50:], ROWS, [*ROWS[:4000], b"new\n", *ROWS[4001:]]]
    contents = {stored(db, b"".join(rows)): b"".join(rows) for rows in versions}
    assert size(db) < 1.5 * len(zlib.compress(b"".join(ROWS), 1))
    for gone in list(contents):
        assert {digest: blob(db, digest) for digest in contents} == contents
        db.execute("DELETE FROM blobs WHERE digest = ?", (gone,))
        del contents[gone]
    assert size(db) == 0


@pytest.mark.parametrize("content", [b"", b"\n" * 9000, b"\xff" * 9000, b"".join(ROWS[:1500]) * 3], ids=len)
def test_any_content_comes_back_as_it_was(content):
    db = empty()
    assert blob(db, stored(db, content)) == blob(db, stored(db, content)) == content


def test_content_that_is_there_in_one_piece_stays_so():
    db, content = empty(), b"".join(ROWS)
    db.execute("INSERT INTO blobs VALUES (?, ?)", (sha256(content), zlib.compress(content)))
    assert blob(db, stored(db, content)) == content


def test_a_lost_piece_is_an_error():
    db = empty()
    digest = stored(db, b"".join(ROWS))
    db.execute("DELETE FROM pieces WHERE id = 2")
    with pytest.raises(InputError, match="lacks the content"):
        blob(db, digest)
