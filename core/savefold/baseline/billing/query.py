"""The one pass over an export's rows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from decimal import Context, Decimal
from itertools import product
from typing import Any

from savefold.baseline.billing.layouts import DATES, RESOURCE, TAGS, ExportHeader, bare
from savefold.baseline.billing.scans import ExportColumn, Scan
from savefold.baseline.billing.summary import BilledItem, ExportSummary, Wanted
from savefold.baseline.billing.tags import ENVIRONMENT_KEYS, tag_pattern, tag_value
from savefold.baseline.billing.usage import STRAY_SHARE
from savefold.common.errors import InputError
from savefold.common.values import DateOrder
from savefold.tables.engine import Connection
from savefold.tables.table import text_of

MAX_ITEMS = 200_000
MAX_RESOURCES = 100_000
"""In one file. The smaller ones are added up for each account."""

MAX_ROWS_COMPARED = 200_000
"""Finding rows that repeat takes a second pass over every column, which a larger file is spared."""

_SCALE = 18
"""Amounts are added as whole numbers of this many decimals, so the order of the rows changes no sum."""
_DIGITS = 15
"""What a double holds for certain."""
_EXACT = Context(prec=60)
_EPOCH = "DATE '0001-01-01' + -1"
_BY_THE_HOUR = ("hour", "hrs", "hr", "second")
_COMMITTED = "COMMITTED_USAGE_DISCOUNT"
"""Begins the types of credit with which Google takes back the cost of use under a commitment."""
_CREDIT = r"""amount["']?\s*[:=]\s*["']?(-?[\d.]+(?:[eE][-+]?\d+)?)"""

_Day = tuple[int, int, str, str]


def summarised(connection: Connection, scan: Scan, wanted: Wanted) -> ExportSummary:
    header = scan.header
    amount = header.named(wanted.amount) if wanted.amount else header.places["billed"]
    other, other_name = _other_cost(scan, amount)
    # The texts that keep one item apart from another, under names of this module's making.
    stated = {f"stated_{meaning}": scan.columns[at].text for meaning, at in header.item_places.items()}
    if "stated_credit_types" in stated:
        stated["stated_credit_types"] = f"contains({stated['stated_credit_types']}, '{_COMMITTED}')::VARCHAR"
    selected = {f"selected_{at}": scan.columns[header.named(x)].text for at, x in enumerate(wanted.columns)}
    columns = {f"column_{at}": scan.columns[at].text for at in header.environment_places}
    # Reading a date takes time, so an item's billing period is read once its rows are together.
    period = ExportColumn("NULL::VARCHAR")
    period = scan.columns[header.places["billing_start"]] if "billing_start" in header.places else period
    texts = {**stated, **selected, "tag": "''", **columns, "period": period.sql}
    rows = _rows(scan, texts, _cost(scan, amount), other)
    _group(connection, rows, texts)
    order = ", ".join(["first_row", *texts, "item"])
    billing_start = _moment(period._replace(sql="period"), header.layout.date_order)
    shown = ", ".join([f"item, first_row, rows, other, {billing_start}::DATE::VARCHAR", *texts])
    each_item = "SELECT item, first_row, rows, other, unnest(texts) FROM sums WHERE set = 'item'"
    query = f"SELECT {shown} FROM ({each_item}) ORDER BY {order} LIMIT {MAX_ITEMS + 1}"
    described = connection.execute(query).fetchall()
    if len(described) > MAX_ITEMS:
        raise InputError(f"it is too large: the limit is {MAX_ITEMS:,} billed items", "Export it in parts.")
    cells = {row[0]: dict(zip(("billing_start", *texts), row[4:], strict=True)) for row in described}
    fields = {key: _fields(header, own) for key, own in cells.items()}
    (days, others), resources = _days(connection), _resources(connection)
    amortises = other_name and amount == header.places["billed"]
    few = sum(row[2] for row in described) <= MAX_ROWS_COMPARED
    repeats = _repeats(connection, rows) if few and not scan.once else {}
    hours = _hours(connection, [key for key, known in fields.items() if _by_the_hour(known)])
    items = [
        BilledItem(
            fields[key],
            {name: _text(cells[key][own]) for name, own in zip(wanted.columns, selected, strict=True)},
            row,
            count,
            _figure(effective, effective),
            days[key],
            resources[key],
            hours.get(key, "[]"),
            repeats.get(key, ()),
            others.get(key, ()) if amortises else (),
        )
        for key, row, count, effective, *_ in described
    ]
    return ExportSummary(header.layout.name, (amount, header.names[amount]), other_name, items)


def _rows(scan: Scan, texts: Mapping[str, str], amount: str, other: str) -> str:
    """What is read of each row. A query pays only for the columns that it uses."""
    known = {meaning: scan.columns[at] for meaning, at in scan.header.places.items()}
    moments = {each: _moment(known.get(each), scan.header.layout.date_order) for each in DATES}
    tags = [each for each in TAGS if each in known]
    cells = [
        *(f"{text} AS {name}" for name, text in texts.items()),
        *(f"{known[each].text if each in known else 'NULL::VARCHAR'} AS {each}" for each in RESOURCE),
        *(f"{known[each].text} AS all_{each}" for each in tags),
        f"coalesce({moments['start']}, {moments['billing_start']}, error('a row has no date')) AS start",
        f"{moments['end']} AS until",
        f"{amount} AS amount, {other} AS other, {_number(known.get('quantity'))} AS quantity",
        f"{scan.row_number} AS row",
        f"hash({', '.join(each.sql for each in scan.columns[: len(scan.header.names)])}) AS whole",
    ]
    rows = f"SELECT {', '.join(cells)} FROM {scan.rows}"
    # Each search is a step of its own, so that a row's tags are searched no further than the first find.
    for column, key in product(tags, ENVIRONMENT_KEYS):
        tag = f"CASE WHEN tag <> '' THEN tag ELSE regexp_extract(all_{column}, ${key}) END"
        rows = f"SELECT * REPLACE ({tag} AS tag) FROM ({rows})"
    return f"SELECT *, hash({', '.join(texts)}) AS item, date_trunc('month', start) AS month FROM ({rows})"


def _group(connection: Connection, rows: str, texts: Mapping[str, str]) -> None:
    """Three small tables, where one by item, resource and hour would be as large as the file.

    DuckDB hands each batch of rows to all three, and keeps none. Grouping sets would add up all thrice.
    """
    query = f"""
        CREATE TABLE sums AS WITH billed AS MATERIALIZED ({rows})
        SELECT 'item' AS set, item, first(struct_pack({", ".join(texts)})) AS texts,
            min(row) AS first_row, count(*) AS rows, sum(other) AS other
        FROM billed GROUP BY item
        UNION ALL BY NAME
        SELECT 'resource' AS set, item, {", ".join(RESOURCE)}, month, sum(amount) AS amount
        FROM billed GROUP BY ALL
        UNION ALL BY NAME
        SELECT item, start, until, sum(amount) AS amount, sum(other) AS other, sum(quantity) AS quantity,
            max(abs(amount)) AS largest
        FROM billed GROUP BY ALL
    """
    _execute(connection, query)


def _repeats(connection: Connection, rows: str) -> Mapping[int, list[tuple[int, str, int, int | None]]]:
    """Where an export names no resource, three or more equal rows are like resources."""
    query = f"""
        SELECT item, start::DATE - ({_EPOCH}), sum((copies - 1) * amount), max(amount),
            sum(copies - 1), min(row)
        FROM (
            SELECT item, start, amount, count(*) AS copies, max(row) AS row FROM ({rows}) WHERE amount > 0
            GROUP BY whole, item, start, amount HAVING copies = 2 OR (copies > 2 AND count(resource) > 0)
        ) GROUP BY ALL ORDER BY ALL
    """
    found = defaultdict(list)
    for item, day, amount, largest, count, row in _execute(connection, query).fetchall():
        found[item].append((day, _figure(amount, largest), count, row))
    return found


def _execute(connection: Connection, query: str) -> Connection:
    values = {"credit": _CREDIT} | {key: tag_pattern(key) for key in ENVIRONMENT_KEYS}
    return connection.execute(query, {name: value for name, value in values.items() if f"${name}" in query})


def _moment(column: ExportColumn | None, order: DateOrder | None) -> str:
    """What this cannot read stops the query, and the file is then read cell by cell."""
    if column is None:
        return "NULL::TIMESTAMP"
    if column.type != "varchar":
        return f"{column.sql}::TIMESTAMP"
    # A year in front must have four digits: `01/02/24` would pass for the year 1.
    iso = f"CASE WHEN strpos({column.sql}, '-') = 5 THEN try_cast({column.sql} AS TIMESTAMP) END"
    to_the_minute = f"try_strptime({column.sql}, '%Y-%m-%dT%H:%MZ')"
    american = f"CASE WHEN {column.sql}[-5] = '/' THEN try_strptime({column.sql}, '%m/%d/%Y') END"
    unread = f"CASE WHEN {column.sql} <> '' THEN error('a date is not understood') END"
    return f"coalesce({iso}, {american if order == 'month_first' else to_the_minute}, {unread})"


def _number(column: ExportColumn | None, if_blank: str = "0") -> str:
    if column is None:
        return "0::HUGEINT"
    value = f"nullif({column.sql}, '')" if column.type == "varchar" else column.sql
    value = (
        f"{value}::VARCHAR" if column.type == "float" else value
    )  # Its shortest spelling is what was meant.
    return f"coalesce(({value}::DOUBLE * 1e{_SCALE})::HUGEINT, {if_blank})"


def _cost(scan: Scan, at: int) -> str:
    """Google lists each row's credits beside its cost, and bills the two together."""
    places, cost = scan.header.places, _number(scan.columns[at])
    if at != places["billed"] or "credits" not in places:
        return cost
    text = scan.columns[places["credits"]].text
    listed = f"list_sum(regexp_extract_all({text}, $credit, 1)::DOUBLE[])"
    return f"{cost} + {_number(ExportColumn(f'coalesce(try_cast({text} AS DOUBLE), {listed})', 'double'))}"


def _other_cost(scan: Scan, amount: int) -> tuple[str, str]:
    """The amortised cost beside the billed one, or the billed cost beside any other, and its name."""
    header = scan.header
    billed = header.places["billed"]
    other = header.places.get("effective", billed) if amount == billed else billed
    if other != amount:
        cost = _cost(scan, billed)
        return cost if other == billed else _number(scan.columns[other], cost), f"`{header.names[other]}`"
    kind, cases = scan.columns[header.places.get("type", billed)].text, []
    for shown_by, types in header.layout.amortised.items():
        for words, names in types.items() if header.find(shown_by) is not None else ():
            type_, _, stating = words.partition(" with ")
            if (stated := header.find(stating) if stating else header.places["type"]) is not None:
                test = f"{kind} = '{type_}' AND {scan.columns[stated].text} <> ''"
                cases.append(f"WHEN {test} THEN 0 {' '.join(_terms(scan, names))}")
    if not cases:
        return _number(None), ""
    return f"CASE {' '.join(cases)} ELSE {_cost(scan, billed)} END", "amortised cost"


def _terms(scan: Scan, names: Sequence[str]) -> Iterator[str]:
    """Without one of them, the others say nothing."""
    places = [at for name in names if (at := scan.header.find(name)) is not None]
    for name, at in zip(names, places, strict=True) if len(places) == len(names) else ():
        yield f"{'-' if name.startswith('-') else '+'} {_number(scan.columns[at])}"


def _text(cell: str | None) -> str:
    text = text_of(cell or "")
    return "" if text.lower() == "null" else text


def _fields(header: ExportHeader, cells: Mapping[str, str | None]) -> dict[str, str]:
    fields = header.layout.in_focus_words({x: _text(cells[f"stated_{x}"]) for x in header.item_places})
    environments = (
        *(tag_value(key, cells["tag"] or "") for key in ENVIRONMENT_KEYS),
        *(_text(cell) for name, cell in cells.items() if name.startswith("column_")),
    )
    fields["environment"] = next(filter(None, environments), "")
    month = bare(fields.pop("billing_month", ""))
    fields["billing_start"] = cells["billing_start"] or (
        f"{month[:4]}-{month[4:]}-01" if len(month) == 6 else ""
    )
    return {meaning: text for meaning, text in fields.items() if text}


def _by_the_hour(fields: Mapping[str, str]) -> bool:
    unit = fields.get("unit", "hour").lower()
    return any(word in unit for word in _BY_THE_HOUR) and "correction" not in fields.get("class", "").lower()


def _figure(total: int, largest: int) -> str:
    """Without the digits that passing through a double has added."""
    noise = max(len(str(max(abs(total), abs(largest)))) - _DIGITS, 0)
    return f"{Decimal(round(total, -noise)).scaleb(-_SCALE, _EXACT).normalize(_EXACT):f}"


def _days(connection: Connection) -> tuple[Mapping[int, list[_Day]], Mapping[int, list[str]]]:
    """By item, its days, and the other cost of each if any of those differs from its amount.

    A period's end is exclusive, and a row of up to 24 hours belongs to the day that it starts on.
    """
    query = f"""
        SELECT item, start::DATE - ({_EPOCH}) AS first,
            CASE WHEN until > start + INTERVAL 25 HOURS THEN (until - INTERVAL 1 SECOND)::DATE - ({_EPOCH})
                ELSE first END AS last,
            sum(amount), max(largest), sum(quantity), sum(other)
        FROM sums WHERE set IS NULL GROUP BY ALL ORDER BY ALL
    """
    found, others, differing = defaultdict(list), defaultdict(list), set()
    for item, first, last, amount, largest, quantity, other in connection.execute(query).fetchall():
        found[item].append((first, last, _figure(amount, largest), _figure(quantity, 0)))
        others[item].append(other)
        if other != amount:
            differing.add(item)
    return found, {item: [_figure(each, 0) for each in others[item]] for item in differing}


def _resources(connection: Connection) -> dict[int, str]:
    query = f"""
        SELECT item, to_json(list(cells ORDER BY cells)) FROM (
            SELECT item, json_array(strftime(month, '%Y-%m'), account, account_name,
                resource, resource_name, sum(amount) / 1e{_SCALE}) AS cells
            FROM (
                SELECT item, month, account, account_name, amount,
                    if(place <= {MAX_RESOURCES}, resource, NULL) AS resource,
                    if(place <= {MAX_RESOURCES}, resource_name, NULL) AS resource_name
                FROM (
                    SELECT *, row_number() OVER (ORDER BY abs(amount) DESC, item, resource, month) AS place
                    FROM sums WHERE set = 'resource'
                )
            ) GROUP BY item, month, {", ".join(RESOURCE)}
        ) GROUP BY item
    """
    return dict[int, Any](connection.execute(query).fetchall())


def _hours(connection: Connection, items: Sequence[int]) -> dict[int, str]:
    """Only for items of which nearly all the use is in rows that lie within one hour."""
    hours = ", ".join(f"coalesce(sum(quantity) FILTER (hour(start) = {at}), 0)" for at in range(24))
    query = f"""
        SELECT item, to_json(list(json_array(day, hours) ORDER BY day) FILTER (hourly)) FROM (
            SELECT item, start::DATE - ({_EPOCH}) AS day,
                [round(x / 1e{_SCALE}, 6) FOR x IN [{hours}]] AS hours,
                coalesce(until > start AND until <= start + INTERVAL 1 HOUR, false) AS hourly,
                sum(abs(quantity)) AS used
            FROM sums WHERE set IS NULL AND item IN (SELECT unnest(?::UBIGINT[])) GROUP BY item, day, hourly
        ) GROUP BY item HAVING bool_or(hourly) AND sum(if(hourly, 0, used)) <= {STRAY_SHARE} * sum(used)
    """
    return dict[int, Any](connection.execute(query, [items]).fetchall())
