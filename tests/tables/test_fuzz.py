"""Damaged files give tables or a clear error. `python -m tests.tables.test_fuzz FIRST COUNT` runs more."""

import gzip
import io
import random
import re
import resource
import subprocess
import sys
import zipfile
from contextlib import suppress
from pathlib import Path

from savefold.common.errors import InputError
from savefold.tables.formats import read_tables
from tests.tables import samples
from tests.tables.test_documents import BID, CABLES, PRICES
from tests.tables.test_pdfs import estimate, printed
from tests.tables.test_workbooks import priced

MAX_BYTES = 2 * 1024**3
MAX_CPU_SECONDS_A_FILE = 0.2
ODD = [
    b"",
    b"0",
    b"-1",
    b"9" * 12,
    b"9" * 400,
    b"1e999",
    b"NaN",
    b".",
    b"XFD1048576",
    b"\xff",
    b"&a;",
    b"<a/>",
]


def originals():
    lines = (f"{row[0]}  {row[1][:30]:<32}{row[2]:>4}{row[5]:>12}" for row in estimate(random.Random(0), 9))
    cell = (
        '<table:table-cell table:number-columns-repeated="2" table:number-rows-spanned="2" '
        'office:value-type="float" office:value="12"/>'
    )
    return {
        "a.xml": samples.invoice(CABLES, 181).encode(),
        "a.x84": BID.encode(),
        "a.docx": samples.word(PRICES),
        "a.xlsx": samples.workbook(
            lambda sheet, style: (
                priced(sheet, style),
                sheet.merge_range("A6:B7", "Note"),
                sheet.write("B5", "=B2"),
            )
        ),
        "a.ods": samples.ods([cell, cell]),
        "a.pdf": printed(estimate(random.Random(0), 12), random.Random(0)),
        "a.txt": ("Item  Description      Qty   Amount\n" + "\n".join(lines) + "\n\f").encode() * 2,
        "a.zip": samples.zipped({"a.csv": samples.CSV, "b.x84.gz": gzip.compress(BID.encode())}),
        "a.csv.gz": gzip.compress(samples.CSV),
    }


def damaged(data, chance):
    if data.startswith(b"PK") and chance.random() < 0.7:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            parts = {name: archive.read(name) for name in archive.namelist()}
        name = chance.choices(
            list(parts), [1 + 9 * ("sheet" in each or "content" in each) for each in parts]
        )[0]
        return samples.zipped(parts | {name: damaged(parts[name], chance)})
    for _ in range(chance.randint(1, 4)):
        pattern = chance.choice([rb"[A-Z]?[\d.]+", rb"<([\w:]+)[^<>]*>[^<]*</\1>", rb".*\n", rb"(?s)."])
        if places := list(re.finditer(pattern, data)):
            place = chance.choice(places)
            new = chance.choice([*ODD, place[0] * 2, place[0] * 30, chance.randbytes(len(place[0]))])
            data = data[: place.start()] + new + data[place.end() :]
    return data


def fuzz(first, count):
    resource.setrlimit(resource.RLIMIT_DATA, (MAX_BYTES, MAX_BYTES))
    resource.setrlimit(resource.RLIMIT_CPU, (10 + int(count * MAX_CPU_SECONDS_A_FILE),) * 2)
    files = list(originals().items())
    for seed in range(first, first + count):
        name, data = files[seed % len(files)]
        print(seed, name, flush=True)
        with suppress(InputError):
            assert all(
                table.rows is not None for table in read_tables(name, damaged(data, random.Random(seed)))
            )


def test_damaged_files_are_read_or_refused_within_the_caps():
    command = [sys.executable, "-m", "tests.tables.test_fuzz", "0", "450"]
    done = subprocess.run(command, capture_output=True, text=True, cwd=Path(__file__).parents[2], check=False)
    assert done.returncode == 0, done.stdout[-40:] + done.stderr


if __name__ == "__main__":
    fuzz(*map(int, sys.argv[1:]))
