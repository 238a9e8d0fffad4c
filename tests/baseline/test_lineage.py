"""Which of today's lines are those of the version before."""

import random

import pytest

from harness import seeds
from savefold import read_costs
from savefold.baseline.lineage import LineHistory

HEADER = "code,description,quantity,unit,unit_price\n"


def keys(*versions):
    """For each version, its lines' keys in the order of its rows."""
    history, found = LineHistory(), []
    for rows in versions:
        lines = read_costs(
            {"costs.csv": (HEADER + rows.replace(" / ", "\n") + "\nZ,Rig,1,ls,7\n").encode()}
        ).lines
        history = LineHistory.model_validate_json(history.followed_by(lines).model_dump_json())
        assert history.followed_by(lines) is history
        found.append([history.key_of(line.id) for line in lines[:-1]])
        assert len(set(found[-1])) == len(found[-1]) > 0
    return found


@pytest.mark.parametrize(
    ("before", "after", "origins"),
    [
        ("A1,Stone,40,m3,5", "A1,Rock,35,m3,4", [0]),
        ("A1,Stone,40,m3,5", "A1,Crushed stone,70,t,4", [0]),
        ("A1,Stone,40,m3,5", "A1,Signs,3,ea,9", [None]),
        ("A1,Stone,40,m3,5", "B7,Rock,40,m3,5", [0]),
        ("A1,Stone,40,m3,5", "A1,Sand,9,m3,2 / A2,STONE.,45,m3,5", [None, 0]),
        ("A1,Stone,40,m3,5 / A2,Sand,9,m3,2", "A1,Sand,10,m3,2", [1]),
        ("A1,Stone,40,m3,5", "A1,Recycled stone,40,m3,4 / A2,Stone,3,m3,5", [0, None]),
        ("A1,Pipe,10,m,5 / A2,Pipe,20,m,5", "A2,Pipe,10,m,5 / A3,Pipe,20,m,5", [0, 1]),
        ("A1,Pipe,10,m,5 / A2,Pipe,20,m,5", "A1,Pipe,30,m,5 / A2,Pipe,11,m,5", [0, 1]),
        ("A1,Kerb,10,m,5 / A2,Drain,10,m,8", "A2,Kerb stone,10,m,5 / A3,Drain pipe,10,m,8", [0, 1]),
        (",Pipe,10,m,5 / ,Pipe,10,m,5", ",Pipe,12,m,5 / ,Pipe,10,m,5", [0, 1]),
        (",Stone,40,m3,5", ",Stone with reuse,38,m3,4", [0]),
        (",Stone,40,m3,5", ",Sand,9,m3,2", [None]),
    ],
)
def test_a_line_is_known_by_its_code_its_words_or_its_figures(before, after, origins):
    old, new = keys(before, after)
    assert [old.index(key) if key in old else None for key in new] == origins


def test_a_line_that_went_comes_back_as_itself_and_lends_its_key_to_no_other():
    first, _, taken, back = keys(
        "A1,Stone,40,m3,5 / A2,Rail,7,m,3",
        "A2,Rail,7,m,3",
        "A1,Sand,9,m3,2 / A2,Rail,7,m,3",
        "A1,Sand,9,m3,2 / A2,Rail,7,m,3 / A3,Stone,42,m3,5",
    )
    assert taken[0] not in first
    assert back == [taken[0], first[1], first[0]]


@pytest.mark.parametrize("seed", seeds(5))
def test_keys_survive_sorting_renumbering_and_one_edit_to_each_line(seed):
    chance = random.Random(seed)
    items = [[f"Item {n}", 2 + n, 1000 + n] for n in range(30)]
    order, versions, orders = list(range(30)), [], []
    for version in range(6):
        versions.append(
            " / ".join(f"C{at},{items[n][0]},{items[n][1]},m,{items[n][2]}" for at, n in enumerate(order))
        )
        orders.append(list(order))
        chance.shuffle(order)
        for n, item in enumerate(items):
            trait = chance.randrange(3)
            item[trait] = f"Thing {n} v{version}" if trait == 0 else item[trait] + 40
    by_item = [
        dict(zip(order, found, strict=True)) for order, found in zip(orders, keys(*versions), strict=True)
    ]
    assert all(each == by_item[0] for each in by_item)
