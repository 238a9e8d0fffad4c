"""What must hold after every step. Each promise takes the truth, what is shown now, and what was before."""

import re
from datetime import date

from tests.life.machine.truth import PROMOTED, Note

KINDS = {"thinner-pipes": "pipe", "lighter-steel": "steel"}
"""The catalogue's kinds, and the word that makes each apply to a line."""

PROMISES = []

_DECIDED = ("state", "realised_saving")


def promise(check):
    PROMISES.append(check)
    return check


def _promoted(truth, now):
    """With those of removed projects, which only the portfolio shows."""
    removed = (
        offer for project in truth.projects if project.removed for offer in project.promoted_at_removal
    )
    return [*now.promoted(), *removed]


def _holds_back(truth, verdict):
    """The claims that this verdict must keep off the list of open proposals."""
    if verdict.decision == "deferred" and verdict.until:
        holds = verdict.until > date.today()
    else:
        holds = verdict.decision in ("rejected", "deferred") and not verdict.may_have_lapsed
    return truth.standing_claims(verdict) if holds else set()


@promise
def every_project_has_a_packet_without_questions(truth, now, before):
    for project in truth.present():
        assert project in now.packets, f"{project} has no packet"
        packet = now.packets[project]
        assert not packet["baseline"]["questions"], f"{project} asks {packet['baseline']['questions']}"
        assert packet["status"] == "complete" or not project.active, f"{project}: {packet['stop']}"


@promise
def no_kind_is_counted_twice_on_a_line(truth, now, before):
    counted = {}
    for offer in now.promoted():
        for claim in offer.claims:
            assert counted.setdefault(claim, offer) is offer, (
                f"{offer} and {counted[claim]} are both promoted"
            )
    for offer in now.offers("open"):
        again = offer.claims & counted.keys()
        assert not again, f"{offer} offers {again}, which is promoted"


@promise
def no_promotion_is_lost(truth, now, before):
    """Only a new verdict about the same saving may end one."""
    for offer in before.promoted():
        if not offer.project.removed and before.receipts.keys() >= {
            verdict.files[0] for verdict in truth.opinions_about(offer)
        }:
            assert offer in now.promoted(), f"{offer} was promoted, and nobody has spoken since"
    for project, ids in now.promoted_files.items():
        promoted = sorted(offer.id for offer in now.promoted() if offer.project is project)
        assert ids == promoted, f"the packet of {project} shows {promoted}, but its folder holds {ids}"


@promise
def the_portfolio_counts_each_promotion_and_outcome_once(truth, now, before):
    refused = [verdict for verdict in truth.verdicts if now.word(verdict) == "refused"]
    outcomes = [(offer.id, truth.outcome(offer, refused)) for offer in _promoted(truth, now)]
    realised = sorted(outcome for outcome in outcomes if outcome[1] is not None)
    sums = now.portfolio["currencies"]
    listed = sorted((each["id"], each["realised_saving"]) for part in sums for each in part["outcomes"])
    assert listed == realised, f"the portfolio lists the outcomes {listed}, not {realised}"
    assert sum(part["realised"].get("once", 0) for part in sums) == sum(saving for _, saving in realised)
    counted = sum(part["proposals"].get(state, 0) for part in sums for state in PROMOTED)
    assert counted == len(outcomes), f"the portfolio counts {counted} promotions, not {len(outcomes)}"


@promise
def no_objection_is_lost(truth, now, before):
    for verdict in truth.verdicts:
        held_back = _holds_back(truth, verdict)
        for offer in now.offers("open"):
            assert not held_back & offer.claims, f"{offer} is open in spite of {verdict}"


@promise
def nothing_is_promoted_against_a_standing_objection(truth, now, before):
    for offer in now.promoted():
        for verdict in truth.opinions_about(offer):
            if verdict.decision == "rejected" and (verdict.offer is offer or not verdict.may_have_lapsed):
                against = truth.standing_claims(verdict) & offer.claims
                assert not against, f"{offer} is promoted in spite of {verdict}"


@promise
def only_an_approval_promotes_and_only_what_it_saw(truth, now, before):
    for offer in now.promoted():
        last_words = {verdict.expert: verdict.decision for verdict in truth.on(offer) if verdict.is_opinion}
        assert "approved" in last_words.values(), f"{offer} is promoted, but the last words are {last_words}"
        assert now.proposals[offer]["saving"]["p50"] == offer.saving, f"the figure of {offer} has changed"
        if not offer.ever_promoted:
            assert offer.costs == offer.costs_today(), f"{offer} was promoted after its lines had changed"


@promise
def an_approval_that_nobody_opposes_is_promoted(truth, now, before):
    for verdict in truth.verdicts[-1:]:
        if verdict.decision == "approved" and verdict.on_offer and verdict.files[0] not in before.receipts:
            others = [
                other for other in truth.opinions_about(verdict.offer) if other.expert != verdict.expert
            ]
            if not any(other.decision == "rejected" and truth.standing_claims(other) for other in others):
                assert verdict.offer in now.promoted(), f"{verdict} got: {now.receipts[verdict.files[0]]}"


@promise
def what_nobody_has_judged_is_on_offer(truth, now, before):
    """So no promise is kept by offering nothing, and the ids in a note keep meaning the same lines."""
    judged = {claim for verdict in truth.verdicts for claim in verdict.offer.claims}
    judged |= {(note.kind, line) for note, line in judged if isinstance(note, Note)}
    offered = {claim for offer in now.offers("open") for claim in offer.claims}
    for project in truth.present():
        possible = {(kind, line) for kind in KINDS for line in project.lines if KINDS[kind] in line.material}
        for note in project.notes:
            assert {line for subject, line in offered if subject is note} <= set(note.lines), note
            if not note.kind and set(note.lines) <= set(project.lines):
                possible |= {(note, line) for line in note.lines}
        if project.active:
            assert possible <= judged | offered, f"{project} does not offer {possible - judged - offered}"
        else:
            assert not possible & offered, f"{project} still gets proposals"


@promise
def every_receipt_is_true(truth, now, before):
    promoted = _promoted(truth, now)
    for verdict in truth.verdicts:
        for file in verdict.files:
            receipt = now.receipts[file]
            assert _is_true(receipt, verdict, promoted, truth, now), f"{file}, of {verdict}, says: {receipt}"


def _is_true(receipt, verdict, promoted, truth, now):
    word, offer = receipt.split()[0], verdict.offer
    if not verdict.is_opinion:
        return _is_true_of_outcome(receipt, verdict, promoted, now)
    replaced = truth.later_words(verdict)
    if "has replaced" in receipt:
        return bool(replaced)
    if verdict.decision != "approved":
        return word in ("recorded", "held") and _is_true_of_objection(receipt, verdict, promoted, now)
    if word == "promoted":
        place = f"bundles/{offer.project.folder}/verdicts/{offer.id}.md"
        named = offer.project.removed or place in receipt
        return offer in promoted and named and abs(_amount(receipt) - offer.saving) < 1
    if word == "stale":
        return bool(replaced) or offer not in (*promoted, *now.offers("open"))
    if word == "held":
        return offer not in promoted and offer not in now.offers("open")
    rivals = [other for other in offer.project.offers.values() if other.claims & offer.claims]
    return word == "refused" and any(truth.on(other) for other in rivals if other is not offer)


def _amount(receipt):
    return float(re.search(r"saving of ([\d,]*\d(\.\d+)?)", receipt)[1].replace(",", ""))


def _is_true_of_objection(receipt, verdict, promoted, now):
    offer = verdict.offer
    if receipt.startswith("held"):
        return offer not in promoted
    if re.search("not offered again|It comes back", receipt):
        still_open = any(offer.claims & other.claims for other in now.offers("open"))
        return offer not in promoted and not still_open and (verdict.until or date.max) > date.today()
    if "It waits" in receipt:
        return offer not in (*promoted, *now.offers("open"))
    return "lapsed" not in receipt or verdict.may_have_lapsed


def _is_true_of_outcome(receipt, verdict, promoted, now):
    offer = verdict.offer
    if receipt.startswith("refused"):
        return not verdict.on_promotion
    if receipt.startswith("held"):
        return offer not in promoted
    if "realised saving is" in receipt and not offer.project.removed:
        return offer in promoted and now.proposals[offer]["realised_saving"] == verdict.saving
    return receipt.startswith("recorded")


def every_loss_is_named(office, before, printed):
    """For a restore that admits to losses."""
    for offer in before.promoted():
        now = {proposal["id"]: proposal for proposal in office.packet(offer.project.folder)["proposals"]}
        kept = all(now.get(offer.id, {}).get(key) == before.proposals[offer][key] for key in _DECIDED)
        assert kept or offer.id in printed, f"{offer} is not in: {printed}"
    for file, receipt in before.receipts.items():
        lost = receipt.startswith(("promoted", "recorded")) and office.word(file) in ("refused", "stale")
        assert not lost or file in printed, f"{file} is not in: {printed}"
