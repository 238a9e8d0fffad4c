"""Public cost files, against their known answers."""

import pytest

from savefold_daemon.fs.folders import read_bundle_folder
from tests.baseline.styles import read


def public(data, name, keys=""):
    (path,) = [*data.glob(f"tables/{name}*"), *data.glob(f"documents/{name}*")]
    answer = {"answer.md": f"---\ntype: costs\nfile: {path.name}\n{keys}\n---\n"} if keys else {}
    return read({path.name: path.read_bytes()} | answer)


@pytest.mark.parametrize(
    ("name", "count", "total"),
    [
        ("br_school", 629, 6_702_682.36),
        ("building", 520, 185_442_382.50),
        ("fr_it", 23, 48_205.23),
        ("no_drone", 13, 17_630),
        ("np_road", 13, 5_854_224),
        ("uk_env", 262, 38_781_846.96),
    ],
)
def test_a_real_file_is_read_unaided(data, name, count, total):
    baseline = public(data, name)
    assert (baseline.questions, len(baseline.by_id), float(baseline.total)) == ((), count, total)


@pytest.mark.parametrize(
    ("name", "keys", "count", "total"),
    [
        ("us_portland", "columns: {amount: Engineer's Estimate}", 19, 3_875_250),
        ("us_portland", "columns: {quantity: C, unit_price: G, amount: H}", 19, 2_797_065),
        ("us_mdot", "where: {Rank: 1}", 391, 48_388_785.99),
        ("de_moers", "columns: {amount: Plan 2017}", 2119, 775_222.78),
        ("att", "columns: {amount: 2023}", 5, 98_967e6),
        ("perkinelmer", "columns: {amount: 2000}\nsection: cost of sales", 3, 1_006_142e3),
    ],
)
def test_a_real_file_asks_and_is_right_after_the_answer(data, name, keys, count, total):
    (question,) = public(data, name).questions
    assert total in [choice.total for choice in question.candidates]
    baseline = public(data, name, keys)
    assert (baseline.questions, len(baseline.by_id), float(baseline.total)) == ((), count, total)


def test_the_bill_whose_printed_total_is_too_low_says_by_how_much(data):
    assert any("579,130 too low" in notice.message for notice in public(data, "np_road").notices)


def test_the_billing_sample_gives_both_of_its_totals(data):
    assert float(public(data, "focus").total) == pytest.approx(20.52022673)
    assert float(public(data, "focus", "columns: {amount: EffectiveCost}").total) == pytest.approx(
        14.97651419
    )


def test_the_road_bundles_keep_every_line(data):
    baselines = [read(read_bundle_folder(folder).files) for folder in (data / "roads/bundles").iterdir()]
    assert [each for baseline in baselines for each in (*baseline.questions, *baseline.notices)] == []
    assert sum(len(baseline.by_id) for baseline in baselines) == 16_256


@pytest.mark.parametrize("name", ["acme_retail", "ga4"])
def test_a_knowledge_bundle_without_costs_only_asks_for_them(data, name):
    (question,) = read(read_bundle_folder(data / "okf" / name).files).questions
    assert "no cost table" in question.message
