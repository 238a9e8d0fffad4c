"""Checks a suggested column mapping by arithmetic, so that no proposer's word alone sets the baseline."""

from savefold.baseline.answers import named_columns
from savefold.baseline.columns.grid import grids_of
from savefold.baseline.columns.numeric import NumericColumns
from savefold.baseline.reading import Ambiguous
from savefold.baseline.sources.files import find_file
from savefold.bundle.data import ReadingInstructions
from savefold.bundle.read import Bundle
from savefold.common.errors import InputError
from savefold.common.text import plain
from savefold.tables.formats import read_tables


def columns_confirmed(bundle: Bundle, costs: ReadingInstructions) -> bool:
    """Whether the concept's `quantity`, `unit_price` and `amount` columns multiply out in its file.

    It says nothing about which bidder or year is the right one, where several do.
    """
    file = find_file(costs.file, costs, list(bundle.assets))
    try:
        tables = read_tables(file, bundle.assets[file]) if file else []
        grids = [grid for table in tables for grid in grids_of(table)]
    except InputError:
        return False
    for grid in grids:
        if costs.sheets and plain(grid.name or "") not in map(plain, costs.sheets):
            continue
        try:
            named = named_columns(grid, costs)
        except Ambiguous:
            continue
        factors = {named.get("quantity"), named.get("unit_price")}
        for product in NumericColumns(grid, costs.decimal).products:
            if product.amount is named.get("amount") and factors == {product.quantity, product.price}:
                return True
    return False
