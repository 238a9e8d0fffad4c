"""The steps of a project's life. Each changes the files as a person would, and the truth with them.

To add a step, write one method under `@step`. A number picks among whatever exists, counting round.
"""

import copy
import functools
import itertools
import json
import os
import shutil
import tempfile
from datetime import UTC, date, datetime, timedelta

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from harness.office import HEADER, Office, command, note, reported
from tests.life.machine.promises import KINDS, PROMISES, every_loss_is_named
from tests.life.machine.shown import Shown
from tests.life.machine.truth import Backup, Line, Note, Project, Truth, Verdict

MATERIALS = ("Plastic pipe", "Welded steel pipe", "Rolled steel beam", "Timber deck")
MOST_PROJECTS = 3

numbers = st.integers(0, 5)
experts = st.sampled_from(["ann", "bo", "cy"])
datings = st.sampled_from(["no time", "now", "ahead"])
opinions = st.sampled_from(["rejected", "approved", "deferred", "deferred until", "deferred past", "revise"])


def one_of(*choices):
    return st.sampled_from(choices)


def pick(things, number):
    return things[number % len(things)]


def step(when=lambda life: True, **strategies):
    """A rule that is followed by a pass, and by the check of every promise."""

    def decorate(act):
        @functools.wraps(act)
        def act_and_check(life, **arguments):
            act(life, **arguments)
            life.settle()

        return precondition(when)(rule(**strategies)(act_and_check))

    return decorate


def catalogue():
    share = {
        "type": "share",
        "means": "the share saved",
        "start": {"low": 0.03, "likely": 0.04, "high": 0.05},
    }
    kinds = {
        kind: {
            "title": kind.replace("-", " ").capitalize(),
            "description": "Use less.",
            "lever": "quantity",
            "limit": 0.3,
            "facts": {f"{word}_saved": share},
            "reduces": {f"any_{word}": f"{word}_saved"},
            "sources": "Made up.",
        }
        for kind, word in KINDS.items()
    }
    groups = {f"any_{word}": {"words": [word]} for word in KINDS.values()}
    return json.dumps({"lines": groups, "kinds": kinds})


class Life(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self._folder = tempfile.TemporaryDirectory()
        self.office, self.truth = Office(f"{self._folder.name}/workspace"), Truth()
        self._serial = itertools.count(1)
        self.shown = self.backup = self.coded = None

    @initialize(coded=one_of(True, True, False))
    def begin(self, coded):
        """Without codes, a line has only its description and its figures to be known by."""
        self.coded = coded
        self.office.settings(minimum_saving=0)
        self.office.write("shared/catalogue/ours.yaml", catalogue())
        self._start_project("road")
        self.settle()
        self.backup = self._back_up()

    def teardown(self):
        self._folder.cleanup()

    def settle(self):
        self.office.run()
        for verdict in self.truth.verdicts:
            verdict.may_have_lapsed |= verdict.offer.moved_by_a_quarter()
        before, self.shown = self.shown, Shown(self.office, self.truth)
        for promise in PROMISES:
            promise(self.truth, self.shown, before or self.shown)
        for offer in self.shown.promoted():
            offer.ever_promoted = True

    # Lines

    @step(project=numbers, material=one_of(*MATERIALS), small=st.booleans(), first=st.booleans())
    def add_line(self, project, material, small, first):
        project = self._project(project)
        line = self._new_line(material, small)
        project.lines.insert(0 if first else len(project.lines), line)
        self._save_costs(project)

    @step(
        project=numbers,
        line=numbers,
        how=one_of("a little more", "much more", "half", "reword", "renumber", "both"),
    )
    def edit_line(self, project, line, how):
        project = self._project(project)
        line = pick(project.lines, line)
        changes = {
            "a little more": {"quantity": line.quantity + 1},
            "much more": {"quantity": line.quantity * 2},
            "half": {"price": line.price // 2 + 1},
            "reword": {"place": self._new_name()},
            "renumber": {"code": self._new_code()},
            "both": {"place": self._new_name(), "code": self._new_code()},
        }
        self._edit(project, line, **changes[how])

    @step(lambda life: any(project.undo for project in life.truth.present()), project=numbers)
    def undo_edit(self, project):
        project = pick([project for project in self.truth.present() if project.undo], project)
        line, fields = project.undo
        self._edit(project, line, **fields)

    @step(project=numbers, how=one_of("new codes", "each takes the next one's code"))
    def renumber_lines(self, project, how):
        project = self._project(project)
        codes = [self._new_code() for _ in project.lines]
        if how != "new codes":
            codes[:-1] = [line.code for line in project.lines[1:]]
        for line, code in zip(project.lines, codes, strict=True):
            line.code = code
        project.undo = None
        self._save_costs(project)

    @step(project=numbers, line=numbers)
    def remove_line(self, project, line):
        project = self._project(project)
        if len(project.lines) > 2:
            project.removed_lines.append(project.lines.pop(line % len(project.lines)))
            project.undo = None
            self._save_costs(project)

    @step(lambda life: any(project.removed_lines for project in life.truth.present()), project=numbers)
    def put_line_back(self, project):
        project = pick([project for project in self.truth.present() if project.removed_lines], project)
        project.lines.append(project.removed_lines.pop())
        self._save_costs(project)

    @step(lambda life: life.shown.promoted(), offer=numbers, line=numbers)
    def carry_out(self, offer, line):
        offer = pick(self.shown.promoted(), offer)
        line = pick(list(offer.costs), line)
        if line in offer.project.lines:
            place = self._new_name() if self.coded else line.place
            self._edit(offer.project, line, price=line.price * 9 // 10, place=place)

    # Notes

    @step(
        project=numbers, note=numbers, how=one_of("figure", "title", "kind", "another line", "one line less")
    )
    def edit_note(self, project, note, how):
        project = self._project(project)
        note = pick(project.notes, note)
        if how == "one line less":
            # After renumbering, the ids that are left could be old ones or today's. So those come first.
            self._save_note(project, note)
            self.settle()
        lines = [line for line in note.lines if line in project.lines] or project.lines[:1]
        others = [line for line in project.lines if line not in lines]
        changes = {
            "figure": {"percent": note.percent % 6 + 2},
            "title": {"title": f"Save on {self._new_name()}"},
            "kind": {"kind": None if note.kind else next(iter(KINDS))},
            "another line": {"lines": lines + others[:1]},
            "one line less": {"lines": lines[1:] or lines},
        }
        vars(note).update({"lines": lines, **changes[how]})
        self._save_note(project, note)

    @step(project=numbers, note=numbers, how=one_of("move", "move and retitle", "conflict copy"))
    def move_note(self, project, note, how):
        project = self._project(project)
        note, folder = pick(project.notes, note), self._path(project)
        text = (folder / note.path).read_text()
        if how == "conflict copy":
            marked = f".sync-conflict-20270104-{next(self._serial):06d}-ABCDEFG.md"
            note.copies.append(note.path.replace(".md", marked))
            differing = text.replace(f"reduction: 0.0{note.percent}", f"reduction: 0.0{note.percent + 1}")
            (folder / note.copies[-1]).write_text(differing)
            return
        for path in (note.path, *note.copies):
            (folder / path).unlink()
        note.path, note.copies, old_title = f"ideas/{self._new_name()}.md", [], note.title
        if how == "move and retitle":
            note.title = f"Save on {self._new_name()}"
        self.office.write(folder / note.path, text.replace(old_title, note.title))

    # Verdicts

    @step(lambda life: life.shown.offers("open"), offer=numbers, expert=experts, at=datings)
    def approve(self, offer, expert, at):
        self.say(pick(self.shown.offers("open"), offer), expert, "approved", at)

    @step(lambda life: life.shown.proposals, offer=numbers, expert=experts, decision=opinions, at=datings)
    def decide(self, offer, expert, decision, at):
        self.say(pick(list(self.shown.proposals), offer), expert, decision, at)

    @step(lambda life: life._outdated(), offer=numbers, expert=experts, decision=opinions, at=datings)
    def decide_from_an_old_page(self, offer, expert, decision, at):
        self.say(pick(self._outdated()[::-1], offer), expert, decision, at)

    @step(
        lambda life: life.shown.offers("open"), offer=numbers, expert=experts, decision=opinions, at=datings
    )
    def decide_while_a_line_is_edited(self, offer, expert, decision, at):
        offer = pick(self.shown.offers("open"), offer)
        line = next(iter(offer.costs))
        self._edit(offer.project, line, quantity=line.quantity + 1)
        self.settle()
        self.say(offer, expert, decision, at)

    @step(lambda life: life._opinions(), verdict=numbers, at=datings)
    def change_mind(self, verdict, at):
        verdict = pick(self._opinions()[::-1], verdict)
        last = [v for v in self._opinions() if (v.offer, v.expert) == (verdict.offer, verdict.expert)][-1]
        self.say(last.offer, last.expert, "rejected" if last.decision == "approved" else "approved", at)

    @step(lambda life: life.shown.promoted(), offer=numbers, expert=experts, at=datings)
    def record_outcome(self, offer, expert, at):
        offer = pick(self.shown.promoted(), offer)
        self.say(offer, expert, "realised", at, saving=int(offer.saving) + next(self._serial))

    @step(
        lambda life: life.truth.verdicts, how=one_of("touch oldest", "put back", "subfolder", "conflict copy")
    )
    def copy_inbox(self, how):
        inbox, verdicts = self.office.root / "inbox", self.truth.verdicts
        if how == "touch oldest":
            os.utime(inbox / verdicts[0].files[0])
        elif how == "put back":
            # As `cp -r` does, which keeps neither the files' times nor their order.
            for verdict in reversed(verdicts):
                content = (inbox / verdict.files[0]).read_bytes()
                (inbox / verdict.files[0]).unlink()
                self.office.write(inbox / verdict.files[0], content).chmod(0o644)
        elif how == "subfolder":
            folder = f"old-{next(self._serial)}"
            for verdict in verdicts:
                self._copy_verdict(verdict, f"{folder}/{verdict.files[0]}")
        else:
            marked = f" (conflicted copy {next(self._serial)}).json"
            self._copy_verdict(verdicts[0], verdicts[0].files[0].replace(".json", marked))

    # Projects

    @step(project=numbers, how=one_of("rename", "to or from the archive"))
    def move_project(self, project, how):
        project = self._project(project)
        old, name = self._path(project), project.folder.removeprefix("archive/")
        folder = self._new_name() if how == "rename" else f"archive/{name}" if project.active else name
        if all(other.folder != folder for other in self.truth.present()):
            project.folder = folder
            self._path(project).parent.mkdir(exist_ok=True)
            old.rename(self._path(project))

    @step(lambda life: len(life.truth.present()) < MOST_PROJECTS, project=numbers)
    def copy_as_a_template(self, project):
        original = self._project(project)
        lines, removed_lines, notes = copy.deepcopy((original.lines, original.removed_lines, original.notes))
        project = Project(self._new_name(), lines, notes, removed_lines=removed_lines)
        shutil.copytree(self._path(original), self._path(project))
        self.truth.projects.append(project)
        # A copy has no history, so its author writes today's ids.
        for each in notes:
            self._save_note(project, each)
        self.settle()
        # Edits can be undone or repeated, and a copy with just its original's files may be a move.
        self.office.write(self._path(project) / "about.md", f"This is {project.folder}.")

    @step(project=numbers)
    def move_by_copying(self, project):
        """The daemon sees both folders for a while."""
        project = self._project(project)
        old, project.folder = self._path(project), self._new_name()
        shutil.copytree(old, self._path(project))
        self.office.run()
        shutil.rmtree(old)

    @step(project=numbers, same_name=st.booleans())
    def remove_project(self, project, same_name):
        """An unrelated one is started, so that there is always a project to work on."""
        project = self._project(project)
        shutil.rmtree(self._path(project))
        project.removed = True
        project.promoted_at_removal = [offer for offer in self.shown.promoted() if offer.project is project]
        if same_name and not project.folder.startswith("archive/"):
            self.settle()
            self._start_project(project.folder)
        elif not self.truth.present():
            self._start_project(self._new_name())

    # The ledger

    @step()
    def back_up(self):
        self.backup = self._back_up()

    @step(lambda life: life.truth.verdicts)
    def restore(self):
        """Either all is recovered, or the admin is told what is not, and goes back to the newer ledger."""
        newer = self._back_up()
        code, printed = command("restore", self.backup.file, "--root", self.office.root)
        if code == 0:
            self._forget_what_had_no_effect(self.backup)
            self._renew_notes_written_since(self.backup)
            return
        assert code == 1, printed
        every_loss_is_named(self.office, self.shown, printed)
        code, printed = command("restore", newer.file, "--root", self.office.root)
        assert code in (0, 1), printed

    def _back_up(self):
        file = f"{self._folder.name}/backup-{next(self._serial)}.sqlite"
        code, printed = command("backup", file, "--root", self.office.root)
        assert code == 0, printed
        offers = {offer for project in self.truth.projects for offer in project.offers.values()}
        return Backup(file, next(self._serial), offers)

    def _renew_notes_written_since(self, backup):
        """The restored ledger cannot know which lines their ids meant at the time."""
        for project in self.truth.present():
            for each in project.notes:
                if each.saved_at > backup.made_at:
                    self._save_note(project, each)

    def _forget_what_had_no_effect(self, backup):
        """A proposal that came and went since the backup is unknown now, so a verdict on it is refused."""
        for verdict in list(self.truth.verdicts):
            idle = self.shown.word(verdict) in ("stale", "refused")
            if (
                idle
                and verdict.offer not in backup.offers
                and self.office.word(verdict.files[0]) == "refused"
            ):
                self.truth.verdicts.remove(verdict)
                for file in verdict.files:
                    (self.office.root / "inbox" / file).unlink()
        kept = {*backup.offers, *(verdict.offer for verdict in self.truth.verdicts)}
        for project in self.truth.projects:
            project.offers = {id: offer for id, offer in project.offers.items() if offer in kept}

    def _project(self, number):
        return pick(self.truth.present(), number)

    def _path(self, project):
        return self.office.root / "bundles" / project.folder

    def _outdated(self):
        offers = (offer for project in self.truth.present() for offer in project.offers.values())
        return [offer for offer in offers if offer not in self.shown.proposals]

    def _opinions(self):
        return [v for v in self.truth.verdicts if v.is_opinion and not v.offer.project.removed]

    def _new_name(self):
        """A word that has no meaning to savefold, and that nothing else is called."""
        syllables = ("ka", "lo", "mi", "nu", "ra", "so", "ti", "vu", "ze", "bo")
        return "".join(syllables[int(digit)] for digit in f"{next(self._serial):03d}")

    def _new_code(self):
        return f"L{next(self._serial)}"

    def _new_line(self, material, small=False):
        """Its quantity is its own, or it could fairly be taken for a removed line, reworded."""
        serial = next(self._serial)
        price = 9 if small else 500 + 7 * serial
        return Line(self._new_code(), material, self._new_name(), 401 + 4 * serial, price)

    def _start_project(self, folder):
        lines = [self._new_line(material) for material in MATERIALS]
        notes = [
            Note(f"{self._new_name()}.md", f"Save on {self._new_name()}", named, percent)
            for named, percent in ((lines[:1], 5), (lines[2:], 3))
        ]
        project = Project(folder, lines, notes)
        self.truth.projects.append(project)
        self._save_costs(project)
        for each in notes:
            self._save_note(project, each)

    def _edit(self, project, line, **fields):
        project.undo = line, {name: getattr(line, name) for name in fields}
        vars(line).update(fields)
        self._save_costs(project)

    def _save_costs(self, project):
        rows = (f"{x.code},{x.description},{x.quantity},m,{x.price},{x.cost}\n" for x in project.lines)
        text = "".join(row if self.coded else row.partition(",")[2] for row in (HEADER, *rows))
        self.office.write(self._path(project) / "costs.csv", text)

    def _save_note(self, project, measure):
        """Its author writes today's ids, and clears any conflict copies away."""
        measure.lines = [line for line in measure.lines if line in project.lines] or project.lines[:1]
        measure.saved_at = next(self._serial)
        while measure.copies:
            (self._path(project) / measure.copies.pop()).unlink()
        _, read = reported("inspect", self._path(project) / "costs.csv", "--root", self.office.root)
        ids = {line["description"]: line["id"] for line in read["lines"]}
        effects = [{"line": ids[x.description], "reduction": measure.percent / 100} for x in measure.lines]
        kind = {"kind": measure.kind} if measure.kind else {}
        text = note("measure", title=measure.title, effects=effects, **kind)
        self.office.write(self._path(project) / measure.path, text)

    def say(self, offer, expert, decision, at, saving=None):
        days = {"deferred until": 90, "deferred past": -90}.get(decision)
        until = date.today() + timedelta(days) if days else None
        ahead = {"no time": None, "now": timedelta(), "ahead": timedelta(hours=2)}[at]
        keys = {"until": until, "saving": saving, "at": None if ahead is None else datetime.now(UTC) + ahead}
        keys = json.loads(json.dumps({key: value for key, value in keys.items() if value}, default=str))
        decision = decision.split()[0]
        file = self.office.drop(offer.id, decision, expert, **keys)
        on_offer, on_promotion = offer in self.shown.offers("open"), offer in self.shown.promoted()
        self.truth.verdicts.append(
            Verdict(offer, expert, decision, [file], until, saving, on_offer, on_promotion)
        )

    def _copy_verdict(self, verdict, file):
        inbox = self.office.root / "inbox"
        self.office.write(inbox / file, (inbox / verdict.files[0]).read_bytes()).chmod(0o644)
        verdict.files.append(file)
