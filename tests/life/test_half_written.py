"""No packet is made from a file that is still being written."""

import threading
import time

import pytest

from harness.office import HEADER, Office, command, until
from savefold_daemon.fs import writing
from savefold_daemon.watch import file_waits

ROWS = [f"05.{n},Stone {n},10,m3,{100 + n},{1000 + 10 * n}\n" for n in range(400)]
WHOLE = HEADER + "".join(ROWS)
PIECES = [HEADER + "".join(ROWS[:100]), *("".join(ROWS[at : at + 100]) for at in (100, 200, 300))]
PRICES = "date,project,description,unit,quantity,price\n"


@pytest.fixture
def office(tmp_path):
    office = Office(tmp_path)
    office.project(costs=WHOLE)
    office.run()
    return office


def copy_slowly(path, pieces, stay_open, begun=lambda: None):
    with open(path, "w") as held:
        if not stay_open:
            held.close()
        for piece in pieces:
            with open(path, "a") as file:
                file.write(piece)
            begun()
            time.sleep(0.4)


def run_during_copy(office, *copy):
    begun = threading.Event()
    writer = threading.Thread(target=copy_slowly, args=(*copy, begun.set))
    writer.start()
    begun.wait()
    office.run()
    writer.join()


@pytest.mark.parametrize("stay_open", [True, False])
def test_a_slow_copy_of_a_file_over_itself_makes_no_packet_in_a_pass(office, stay_open):
    before = office.runs()
    run_during_copy(office, office.root / "bundles/road/costs.csv", PIECES, stay_open)
    assert office.runs() == before


def test_the_daemon_waits_for_a_new_file_and_a_verdict_waits_with_it(office):
    with office.daemon():
        office.write("bundles/road/diary.md", "The daemon is at work.\n")
        until(lambda: len(office.runs()) == 2)
        proposal, files = office.proposal(), []
        pieces = [PIECES[0].replace("Stone 0,", "Rock,"), *PIECES[1:]]
        path = office.root / "bundles/road/costs.csv"
        copy_slowly(path, pieces, True, lambda: files or files.append(office.drop(proposal)))
        until(lambda: office.word(files[0]) == "promoted")
    assert len(office.runs()) == 4
    assert office.packet()["baseline"]["line_count"] == len(ROWS)


def test_a_price_file_is_adopted_only_when_it_is_whole(office):
    rows = [f"2024-0{n}-01,Job {n},Stone 399,m3,10,{50 + n}\n" for n in range(1, 9)]
    path = office.write("shared/prices/p.csv", "")
    office.settings(minimum_saving=100)
    run_during_copy(office, path, [PRICES + "".join(rows[:4]), "".join(rows[4:])], True)
    assert "8 agreed prices" in office.proposal("Check the price of Stone 399")["workings"]


def test_a_whole_file_that_is_left_open_is_believed_in_the_end(office, monkeypatch):
    monkeypatch.setattr(writing, "LEFT_OPEN_SECONDS", 0.3)
    with open(office.root / "bundles/road/costs.csv", "a") as held:
        print("06.1,Sand,1,t,5,5", file=held, flush=True)
        assert office.run() == ["road"]


def test_a_copy_that_stalls_is_named(office, monkeypatch):
    monkeypatch.setattr(writing, "LEFT_OPEN_SECONDS", 0.1)
    monkeypatch.setattr(file_waits, "LONGEST_WAIT_IN_A_PASS", 0.5)
    with open(office.root / "bundles/road/costs.csv", "w") as held:
        print(PIECES[0], file=held, end="", flush=True)
        code, printed = command("run", "--root", office.root)
    assert (code, "costs.csv is still open for writing" in printed, len(office.runs())) == (1, True, 1)


@pytest.mark.parametrize(
    "saved", [WHOLE + "06.1,Sand,1,t,5,5", WHOLE.removesuffix(ROWS[-1]), WHOLE[:-1]], ids=len
)
def test_an_ordinary_save_is_not_waited_for(tmp_path, saved):
    path = tmp_path / "costs.csv"
    path.write_text(saved)
    last = writing.LastLook(lambda name: WHOLE.encode())
    assert writing.first_unfinished([(path.name, path, path.stat())], last) is None
