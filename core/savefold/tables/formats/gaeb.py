"""Bills of quantities in GAEB DA XML, such as a call for bids (X83), a bid (X84) and a contract (X86)."""

from collections.abc import Iterator
from decimal import Decimal
from typing import TYPE_CHECKING

from savefold.common.words import listed
from savefold.tables.formats.xml import number_at, text_at
from savefold.tables.table import Cell, Contents, Table

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

_HEADER = ("Code", "Description", "Quantity", "Unit", "Unit price", "Amount", "Section")
_BID = "84"
_LONGEST_TEXT = 200


def read_gaeb(file: str, root: "Element") -> Contents:
    tables, remarks = [], []
    caption = text_at(root, "*/AwardInfo/Cur", "PrjInfo/Cur")
    bills = root.findall("*/BoQ")
    for at, bill in enumerate(bills, 1):
        reader = _Bill(file, bill, text_at(root, "*/DP") == _BID)
        rows: list[list[Cell]] = [list(_HEADER), *reader.rows(bill, "", "")]
        if (total := reader.net(bill.find("BoQInfo/Totals"))) is not None:
            rows.append(["", "Total", "", "", "", float(total)])
        tables.append(Table(file, f"bill {at}" if len(bills) > 1 else None, rows.copy, caption=caption))
        if codes := reader.left_out:
            remarks.append(f"not counted, as alternative, provisional or withdrawn: {listed(codes)}.")
    return Contents(tables, remarks=remarks)


class _Bill:
    def __init__(self, file: str, bill: "Element", is_bid: bool) -> None:
        self.file = file
        self.left_out: list[str] = []
        self.replaced = {_group(each) for each in bill.iterfind(".//Accepted/..")}
        # A bid does not repeat the kinds of its items. It gives no total for those that do not count.
        self.needs_totals = is_bid and bill.find(".//Item/IT") is not None

    def rows(self, parent: "Element", prefix: str, section: str) -> Iterator[list[Cell]]:
        for each in (*parent.iterfind("BoQBody/BoQCtgy"), *parent.iterfind("BoQBody/Itemlist/*")):
            code = prefix + ".".join(filter(None, (each.get("RNoPart"), each.get("RNoIndex"))))
            if each.tag not in ("BoQCtgy", "Item", "MarkupItem"):
                continue
            if not self.counts(each):
                self.left_out.append(code)
            elif each.tag == "BoQCtgy":
                yield from self.rows(each, f"{code}.", text_at(each, "LblTx") or section)
            else:
                yield [code, _description(each) or f"Item {code}", *self.figures(each), section]
        totals = parent.find("BoQInfo/Totals" if parent.tag == "BoQ" else "Totals")
        gross, net = None if totals is None else number_at(self.file, totals, "Total"), self.net(totals)
        if gross is not None and net is not None and net != gross:
            name = "Discount" if net < gross else "Surcharge"
            yield [
                "",
                f"{name} on {section or prefix or 'the bill'}",
                1,
                "lump sum",
                float(net - gross),
                float(net - gross),
                section,
            ]

    def counts(self, item: "Element") -> bool:
        if "Yes" in (text_at(item, "NotAppl", "NotApplBoQ"), text_at(item, "NotOffered")):
            return False
        if _is_alternative(item):
            return _is_accepted(item)
        if _group(item) in self.replaced or (
            self.needs_totals and item.tag != "BoQCtgy" and not text_at(item, "IT")
        ):
            return False
        return text_at(item, "Provis") != "WithoutTotal" or text_at(item, "ProvisAccpt") == "Yes"

    def figures(self, item: "Element") -> list[Cell]:
        """Quantity, unit, unit price and amount. A bid may leave out its quantities."""
        quantity, price, amount, discount = (
            number_at(self.file, item, name) for name in ("Qty", "UP", "IT", "DiscountPcnt")
        )
        lump = item.tag == "MarkupItem" or text_at(item, "LumpSumItem") == "Yes"
        price = price * (1 - discount / 100) if price and discount else price
        if quantity is None and (lump or amount is not None):
            quantity, price = (
                (round(amount / price, 3), price)
                if price and amount and not lump
                else (Decimal(1), price if amount is None else amount)
            )
        if amount is None and quantity is not None and price is not None:
            amount = (quantity * price * 100).to_integral_value("ROUND_HALF_UP") / 100
        numbers: list[Cell] = ["" if each is None else float(each) for each in (quantity, price, amount)]
        return [numbers[0], text_at(item, "QU") or ("lump sum" if lump else ""), *numbers[1:]]

    def net(self, totals: "Element | None") -> Decimal | None:
        """After a discount, or as the lump sum that was agreed instead."""
        names = ("TotAfterDisc", "TotalLSUM", "Total")
        found = (number_at(self.file, totals, name) for name in names if totals is not None)
        return next((each for each in found if each is not None), None)


def _group(item: "Element") -> tuple[bool, str]:
    return item.tag == "BoQCtgy", text_at(item, "ALNGroupNo", "ALNBGroupNo")


def _is_alternative(item: "Element") -> bool:
    """Number 0 of a group is the base, and the others may replace it."""
    return bool(_group(item)[1] and text_at(item, "ALNSerNo", "ALNBSerNo").strip("0"))


def _is_accepted(item: "Element") -> bool:
    return text_at(item, "Accepted") == "AltAccept"


def _description(item: "Element") -> str:
    return text_at(item, "Description//TextOutlTxt", "Description//DetailTxt")[:_LONGEST_TEXT]
