from savefold.propose.people import propose_by_people
from savefold.validate.validator import validate
from tests.catalogue.projects import ROOT, files_in, run_files


def example(name):
    result = run_files(files_in(ROOT / "bundles" / name), minimum=300)
    assert not (result.evidence.questions or result.notices)
    return result


def test_the_office_has_energy_savings_a_request_and_a_persons_measure():
    result = example("harbour-office")
    assert {"led-lighting", "hvac-schedule", "recommissioning", "contracted-demand"} <= {
        proposal.kind for proposal in result.proposals()
    }
    assert result.miss("variable-speed-fans").needs == ("drive_cost_per_kw",)
    (own,) = propose_by_people(result.evidence.bundle).candidates
    assert validate(own, result.evidence).likely_saving == 179_400 * 0.15


def test_the_webshop_has_cloud_savings_and_its_committed_use_is_left_alone():
    result = example("webshop-cloud")
    proposals = result.proposals()
    assert {"idle-compute", "resize-compute", "off-hours", "gp2-to-gp3"} <= {p.kind for p in proposals}
    assert not any("savings plan" in impact.description for p in proposals for impact in p.impacts)
    assert len(result.proposal("colder-storage").lines) == 1
    assert result.miss("end-extended-support").needs == ("version_upgrade_cost",)
