from savefold import read_costs

ESTIMATE = b"description,quantity,unit,unit_price,amount\nSand,10,t,10,100\nGravel,5,t,20,100\n"


def test_a_file_in_the_award_folder_is_no_part_of_the_baseline():
    baseline = read_costs({"estimate.csv": ESTIMATE, "Award/order.csv": ESTIMATE.replace(b"20,100", b"8,40")})
    assert (baseline.total, baseline.questions) == (200, ())
