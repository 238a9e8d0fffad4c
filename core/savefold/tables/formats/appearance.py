"""What a workbook shows beyond its saved values: number formats, merged cells and uncalculated formulas."""

import html
import io
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING, Any

from savefold.tables.numbers import figure
from savefold.tables.table import CellFormat, check_size

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

PERCENT = CellFormat("%")

_CODE_PART = re.compile(r'"([^"]*)"|\\(.)|\[\$([^]-]*)[^]]*\]|([$£¥₠-⃀฿])|\[[^]]*\]|[_*].|;.*')
_CELL = r'<c(?= )(?=[^>]*?\br="([A-Z]{1,3})(\d+)")'
_FORMULA = re.compile(r"<f\b[^<>]*(?:/>|>([^<]*)</f>)\s*(<v>0</v>|<v></v>|<v ?/>)?\s*</c>")
_CALCULATED = re.compile(r"</f>\s*<v>(?!0?<)")
_MERGED = re.compile(r'<mergeCell ref="([A-Z]{1,3})(\d+):([A-Z]{1,3})(\d+)"')
_ODS_ATTRIBUTE = re.compile(
    r'(rows-spanned|columns-spanned|formula|value-type|(?<=:)value|currency)="([^"]*)"'
)


@dataclass
class Appearance:
    """Of one sheet. Rows and columns count from 0."""

    formats: dict[int, dict[int, CellFormat]] = field(default_factory=lambda: defaultdict(dict))
    """By column, then row."""
    merged: list[tuple[tuple[int, int], tuple[int, int]]] = field(default_factory=list)
    """The row and column of each range's first and last cell."""
    formulas: dict[tuple[int, int], str] = field(default_factory=dict)
    """Those with no saved value."""

    def apply(self, rows: list[list[Any]], file: str) -> None:
        """Changes the rows to what a person sees."""
        for (row, column), formula in self.formulas.items():
            rows += [[] for _ in range(row + 1 - len(rows))]
            rows[row] += [""] * (column + 1 - len(rows[row]))
            rows[row][column] = f"={formula}"
        for column, formats in self.formats.items():
            for row in [row for row, shown in formats.items() if shown is PERCENT]:
                del formats[row]
                if row < len(rows) and column < len(rows[row]) and type(rows[row][column]) in (int, float):
                    # Three decimals could be read as thousands.
                    rows[row][column] = re.sub(r"(\.\d{3})%", r"\g<1>0%", f"{rows[row][column] * 100:.12g}%")
        check_size(sum(len(rows[top : bottom + 1]) for (top, _), (bottom, _) in self.merged), 1, file)
        for (top, left), (bottom, right) in self.merged:
            first = rows[top][left] if top < len(rows) and left < len(rows[top]) else ""
            for at, cells in enumerate(rows[top : bottom + 1] if first != "" else ()):
                # A merged range hides what its other cells still hold.
                cells[left : right + 1] = [""] * len(cells[left : right + 1])
                if left < len(cells) and (at == 0 or (not figure(first) and any(map(figure, cells)))):
                    cells[left] = first


@lru_cache(maxsize=1024)
def cell_format(code: str) -> CellFormat | None:
    """What a format code such as `#,##0, "kr"` adds to a positive number, if anything."""
    digits = _CODE_PART.sub("", code)
    if "%" in digits:
        return PERCENT
    text = "".join(map("".join, _CODE_PART.findall(code))).strip(" \xa0()+-,.")
    commas = re.search(r"[0#?](,+)(?![,0#?])", digits)
    return CellFormat(text, 1000 ** len(commas[1][:4]) if commas else 1) if text or commas else None


@lru_cache(maxsize=4096)
def column_index(name: str) -> int:
    return sum((ord(letter) - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(name))) - 1


def xlsx_formats(styles: "Element") -> dict[str, CellFormat]:
    """By style number. The other built-in formats show the reader's own currency, and so name none."""
    codes: dict[str | None, str] = {"9": "0%", "10": "0.00%"}
    codes |= {each.get("numFmtId"): each.get("formatCode", "") for each in styles.iterfind("numFmts/numFmt")}
    found = (cell_format(codes.get(style.get("numFmtId"), "")) for style in styles.iterfind("cellXfs/xf"))
    return {str(at): shown for at, shown in enumerate(found) if shown}


def xlsx_appearance(chunks: Iterable[str], formats: dict[str, CellFormat], recalculates: bool) -> Appearance:
    """A program that cannot calculate saves no value, or saves 0 and asks for recalculation."""
    found = Appearance()
    zeros: dict[tuple[int, int], str] = {}
    style = f' s="({"|".join(formats)})"'
    quick = rf'r="([A-Z]{{1,3}})(\d+)"(?: t="n")?{style}(?: t="n")?>'
    thorough = rf'{_CELL}(?![^>]* t="[^n]|[^>]*/>)[^>]*?{style}'
    for chunk in chunks:
        # Nearly every program writes a cell's place first, which is far quicker to search for.
        usual = "<c s=" not in chunk[:5000] and "<c t=" not in chunk[:5000]
        for column, row, number in re.findall(quick if usual else thorough, chunk) if formats else ():
            found.formats[column_index(column)][int(row) - 1] = formats[number]
        recalculates = recalculates and not _CALCULATED.search(chunk)
        for formula in _FORMULA.finditer(chunk):
            tag = chunk[chunk.rfind("<c ", max(formula.start() - 200, 0), formula.start()) : formula.start()]
            if (cell := re.match(_CELL, tag)) and 't="str"' not in tag:
                place = int(cell[2]) - 1, column_index(cell[1])
                (zeros if formula[2] == "<v>0</v>" else found.formulas)[place] = html.unescape(
                    formula[1] or "…"
                )
        for left, top, right, bottom in _MERGED.findall(chunk):
            found.merged.append(((int(top) - 1, column_index(left)), (int(bottom) - 1, column_index(right))))
    found.formulas |= zeros if recalculates else {}
    return found


def xls_appearances(data: bytes) -> dict[str, Appearance]:
    import xlrd

    book = xlrd.open_workbook(
        file_contents=data,
        formatting_info=True,
        on_demand=True,
        ignore_workbook_corruption=True,
        logfile=io.StringIO(),
    )
    codes = {key: each.format_str or "" for key, each in book.format_map.items()}
    formats = {
        each.xf_index: cell_format(codes.get(each.format_key, ""))
        for each in book.xf_list
        if not each.is_style
    }
    found: dict[str, Appearance] = defaultdict(Appearance)
    for sheet in book.sheets() if any(formats.values()) else ():
        for row, column in product(range(sheet.nrows), range(sheet.ncols)):
            if sheet.cell_type(row, column) == xlrd.XL_CELL_NUMBER and (
                shown := formats.get(sheet.cell_xf_index(row, column))
            ):
                found[sheet.name].formats[column][row] = shown
    return found


def ods_appearance(cells: Iterable[tuple[range, range, str]], divisor: int) -> Appearance:
    """ODS saves each number's shown text too. One that shows too few digits has the file's divisor."""
    found = Appearance()
    for rows, columns, cell in cells:
        said = dict(_ODS_ATTRIBUTE.findall(cell.partition(">")[0]))
        top, left = rows[0], columns[0]
        if "rows-spanned" in said or "columns-spanned" in said:
            last = top + int(said.get("rows-spanned", 1)) - 1, left + int(said.get("columns-spanned", 1)) - 1
            found.merged.append(((top, left), last))
        if "formula" in said and "value-type" not in said and "<text:p" not in cell:
            found.formulas[top, left] = html.unescape(said["formula"]).partition("=")[2]
        elif "value" in said:
            text = html.unescape(re.sub("<[^<>]*>", "", "<" + cell.rpartition("<text:p")[2]))
            short = 0 < sum(map(str.isdigit, text)) < len(said["value"].lstrip("-").partition(".")[0])
            beside = said.get("currency") or re.sub(r"E[-+]\d+|[-−\d\s.,'’()#]", "", text)
            shown = CellFormat(beside, divisor if short else 1)
            for row, column in product(rows, columns) if shown != CellFormat() else ():
                found.formats[column][row] = PERCENT if said.get("value-type") == "percentage" else shown
    return found
