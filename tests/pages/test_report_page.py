import io

import pdfplumber


def test_the_report_is_linked_reads_on_a_phone_and_prints_with_its_definitions(examples, visit):
    page = visit(examples.root / "outbox/index.html", viewport={"width": 390, "height": 800})
    page.locator("a[href='report.html']").first.click()
    page.wait_for_url("**/report.html")
    statement = page.locator("section", has_text="One-off savings in NOK")
    assert [cell.split() for cell in statement.locator(".sum td").all_inner_texts()[1:3]] == [
        ["1", "000"],
        ["900"],
    ]
    edges = page.evaluate(
        "[...document.querySelectorAll('td, dd')].map(cell => cell.getBoundingClientRect().right)"
    )
    assert max(edges) <= 390
    with pdfplumber.open(io.BytesIO(page.pdf(prefer_css_page_size=True))) as printed:
        assert {round(sheet.width) for sheet in printed.pages} == {595}
        text = "".join(sheet.extract_text() for sheet in printed.pages)
    assert "Yearly savings in USD" in text and "Each approval that stands" in text
