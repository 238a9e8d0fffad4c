"""Small PDFs with each text where it is asked for."""

from collections.abc import Mapping, Sequence

Text = tuple[float, float, str]
"""From the left and from the top of an A4 page, in points."""

STOPS = (30, 80, 290, 360, 420, 510)
_SOILS = ("sand", "silt", "firm clay", "moraine", "peat", "rock", "fill")


def page_of(rows: Sequence[Sequence[str]], stops: Sequence[float] = STOPS, top: float = 80) -> list[Text]:
    """A line for each row, and a cell at each stop."""
    return [
        (left, top + 11 * at, cell)
        for at, row in enumerate(rows)
        for left, cell in zip(stops, row, strict=False)
        if cell
    ]


def pdf_of(pages: Sequence[Sequence[Text]], sideways: bool = False, drawn: bytes = b"") -> bytes:
    """In Helvetica of 7 points. `drawn` has further operators for each page."""
    kids = b" ".join(b"%d 0 R" % (4 + 2 * at) for at in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[%s]/Count %d/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>>>"
        % (kids, len(pages)),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>",
    ]
    for page in pages:
        drawing = b"0 1 -1 0 842 0 cm\n" * sideways + b"".join(
            b"BT /F 7 Tf %.2f %.2f Td <%s> Tj ET\n" % (left, 842 - top, text.encode("cp1252").hex().encode())
            for left, top, text in page
        )
        drawing += drawn
        objects.append(b"<</Type/Page/Parent 2 0 R/Contents %d 0 R>>" % (len(objects) + 2))
        objects.append(b"<</Length %d>>\nstream\n%s\nendstream" % (len(drawing), drawing))
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer\n<</Root 1 0 R>>\n%%EOF"


def report_of(pages: int, said: Mapping[int, str], filler: int = 2) -> bytes:
    """Each page has a header, a footer and the lines that are `said` on it, or else `filler` others.

    Tabs part the cells of a table's row.
    """

    def page(number: int) -> list[Text]:
        body = [
            f"Borehole {number}-{at} showed {_SOILS[(number + at) % len(_SOILS)]}, as the crew has logged."
            for at in range(filler)
        ]
        lines = ["Site report", *(said.get(number, "").splitlines() or body)]
        return page_of([line.split("\t") for line in (*lines, f"Page {number} of {pages}")])

    return pdf_of([page(number) for number in range(1, pages + 1)])
