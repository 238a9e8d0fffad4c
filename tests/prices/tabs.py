"""Small bid tabs, in the shapes in which they are published."""

ITEMS = [("Excavation (Item P-152)", 1000, "CY"), ("Asphalt", 400, "Ton"), ("Pipe, 12 inch", 250, "LF")]
BIDS = {"Birch Ltd": (23, 110, 61), "Alder Inc.": (20, 100, 60), "Engineer's Estimate": (25, 120, 70)}


def side_by_side(bids=BIDS, title="Bids opened March 5, 2024", items=ITEMS):
    rows = [f'"{title}"', ",,," + "".join(f",{name}," for name in bids)]
    rows.append("Item No.,Description,Quantity,Unit" + ",Unit Price,Total" * len(bids))
    for at, (text, quantity, unit) in enumerate(items):
        prices = (each[at] for each in bids.values())
        cells = "".join(",," if price is None else f",{price},{price * quantity}" for price in prices)
        rows.append(f'{at + 1},"{text}",{quantity},{unit}{cells}')
    totals = (sum((p or 0) * item[1] for p, item in zip(each, items, strict=True)) for each in bids.values())
    rows.append(",Total,," + "".join(f",,{total}" for total in totals))
    return "\n".join(rows).encode()


def a_row_each(bids=BIDS, header="date,project,description,quantity,unit,bidder,price", day="2024-03-05"):
    rows = [
        f'{day},Quay,"{text}",{quantity},{unit},{name},{prices[at]}'
        for at, (text, quantity, unit) in enumerate(ITEMS)
        for name, prices in bids.items()
        if prices[at] is not None
    ]
    return "\n".join([header, *rows]).encode()
