"""Reading a cost table, against only parsing it and converting its numbers."""

import csv
import io
import random
import time
import tracemalloc
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from statistics import median

import xlsxwriter
from python_calamine import CalamineWorkbook

from benchmarks import Figure, best_of
from harness.pdf import page_of, pdf_of
from savefold.baseline.read import read_baseline
from savefold.bundle.read import read_bundle

HEADER = ["code", "description", "quantity", "unit", "unit_price", "amount"]
WORDS = ["Asphalt", "Kerb", "Pipe", "Excavation", "Concrete", "Steel", "Sign", "Cable", "Topsoil", "Culvert"]


def estimate(count: int) -> list[list[object]]:
    """Priced lines with a printed total below them."""
    chance = random.Random(count)
    rows: list[list[object]] = []
    total = 0.0
    for at in range(count):
        quantity, price = chance.randint(1, 9000) / 10, chance.randint(100, 90_000) / 100
        amount = round(quantity * price, 2)
        total += amount
        description = f"{chance.choice(WORDS)}, type {chance.randint(1, 5000)}"
        rows.append([f"A{at:06}", description, quantity, chance.choice(["m", "m2", "kg"]), price, amount])
    return [list(HEADER), *rows, ["", "Total", "", "", "", round(total, 2)]]


def as_csv(rows: list[list[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue().encode()


def as_xlsx(rows: list[list[object]]) -> bytes:
    data = io.BytesIO()
    with xlsxwriter.Workbook(data, {"in_memory": True}) as book:
        sheet = book.add_worksheet()
        for at, row in enumerate(rows):
            sheet.write_row(at, 0, row)
    return data.getvalue()


def as_pdf(rows: list[list[object]], rows_a_page: int) -> bytes:
    """With the header and a page number on each page."""
    header, *body = ([str(cell) for cell in row] for row in rows)
    pages = [[header, *body[at : at + rows_a_page]] for at in range(0, len(body), rows_a_page)]
    return pdf_of([[*page_of(page), (500, 810, f"Page {at}")] for at, page in enumerate(pages, 1)])


def _only_parse(name: str, data: bytes) -> object:
    if name.endswith(".csv"):
        rows: list = list(csv.reader(io.StringIO(data.decode())))
    else:
        rows = (
            CalamineWorkbook.from_filelike(io.BytesIO(data))
            .get_sheet_by_index(0, load_merged_cells=False)
            .to_python()
        )
    return rows, [(float(row[2]), float(row[4]), float(row[5])) for row in rows[1:-1]]


def _reader(name: str, data: bytes, count: int) -> Callable[[], object]:
    def read() -> object:
        baseline = read_baseline(read_bundle("bench", {name: data}))
        assert len(baseline.lines) == count and not baseline.questions
        return baseline.total

    return read


def _cpu(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _peak(work: Callable[[], object]) -> int:
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _once(name: str, warm_up: bytes, data: bytes, count: int | None) -> float:
    """One read, or one bare parse where there is no count, once imports and word lists are loaded."""
    _reader(name, warm_up, 200)()
    return _cpu(_reader(name, data, count) if count else lambda: _only_parse(name, data))


def _compared(name: str, save: Callable[[list[list[object]]], bytes]) -> Iterator[Figure]:
    warm_up, few, data = (save(estimate(count)) for count in (200, 10_000, 100_000))
    small, large = _reader(name, few, 10_000), _reader(name, data, 100_000)
    # Each in a new process: repeated small reads would reuse memory that a large one must first get.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        jobs = ((data, None), (data, 100_000), (few, 10_000))
        turns = [[pool.submit(_once, name, warm_up, *job).result() for job in jobs] for _ in range(5)]
    parse, read, tenth = map(median, zip(*turns, strict=True))
    kind = name.rpartition(".")[2].upper()
    measured = f"{read:.2f} s of CPU, {read / parse:.1f} times the {parse:.2f} s of parsing alone"
    yield Figure(f"100,000-row {kind}", measured, "within 5 times", read <= 5 * parse)
    growth, memory = read / tenth, _peak(large) / _peak(small)
    measured = f"{growth:.1f} times the CPU time, {memory:.1f} times the Python memory"
    yield Figure(f"{kind}, ten times the rows", measured, "within 12 times", max(growth, memory) <= 12)


def run() -> Iterator[Figure]:
    yield Figure("200-row CSV", f"{best_of(50, _reader('a.csv', as_csv(estimate(200)), 200)) * 1000:.1f} ms")
    yield from _compared("a.csv", as_csv)
    yield from _compared("a.xlsx", as_xlsx)
    read = _reader("a.pdf", as_pdf(estimate(4_999), 50), 4_999)
    seconds = min(_cpu(read) for _ in range(3))
    yield Figure("100-page PDF", f"{seconds:.2f} s of CPU", "within 3 s", seconds <= 3)
