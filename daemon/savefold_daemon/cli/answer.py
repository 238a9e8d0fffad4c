"""`answer`."""

import datetime
import re
import shlex
from collections.abc import Collection, Mapping, Sequence
from decimal import Decimal
from pathlib import Path

from pydantic import ValidationError

from savefold.bundle.data import Facts, fact_name
from savefold.catalogue import facts
from savefold.catalogue.schema import Fact
from savefold.common.documents import load_yaml
from savefold.common.errors import InputError, nearest
from savefold.common.problems import typed
from savefold.common.words import counted, money
from savefold.decide.amount import read_amount
from savefold.propose.offers import WantedFact
from savefold.run.packet import Packet
from savefold.tables.currencies import signs_of
from savefold_daemon import config
from savefold_daemon.cli.options import HERE, Json, Root, print_json, project_folder, say
from savefold_daemon.fs.files import directory
from savefold_daemon.ledger import reference_data
from savefold_daemon.ledger.database import reading
from savefold_daemon.publish import answers
from savefold_daemon.publish.answers import NO_DATE, PRICES, AnswerFile, Asked
from savefold_daemon.workspace import Workspace

_FACT_DECIMALS = 9


def answer(
    project: str, /, *given: str, date: datetime.date | None = None, root: Root = HERE, json: Json = False
) -> int:
    """List what a project's packet asks for, or save the answers as new notes. It changes no file.

    Args:
        project: Its folder in bundles/, or shared/prices for the questions about the price history.
        given: The ids of candidates or matches, and facts as NAME=VALUE. With none, they are listed.
        date: For a candidate that asks for a date.
    """
    workspace, _ = config.load(root)
    packet, asked = _asked(workspace, project)
    wanted = {fact.name: fact for miss in (packet.near_misses if packet else ()) for fact in miss.wanted}
    if not given:
        command = shlex.join(
            ["savefold", "answer", project, *(() if root == HERE else ("--root", str(root)))]
        )
        print_json(_listing(asked, wanted)) if json else _print_listing(command, asked, wanted, packet)
        return 0
    files = [_chosen(word, asked, date) for word in dict.fromkeys(given) if "=" not in word]
    stated = [word for word in given if "=" in word]
    if stated and not packet:
        raise InputError("the price history takes no facts", "Name the project that they are about.")
    values = dict(_fact(word, wanted, packet) for word in stated) if packet else {}
    if packet and values:
        files.append(answers.for_facts(answers.in_packet(packet).folder, values))
    paths = _save(workspace.root, files)
    if json:
        print_json({"files": paths})
    else:
        read = "".join(f"Read {name} as {facts.as_written(value)}.\n" for name, value in values.items())
        saved = "".join(f"Saved {path}.\n" for path in paths)
        say(f"{read}{saved}The daemon, or `savefold run`, takes it from there.")
    return 0


def _asked(workspace: Workspace, project: str) -> tuple[Packet | None, list[Asked]]:
    if project.rstrip("/") == PRICES:
        with reading(workspace.ledger) as db:
            return None, answers.in_price_history(reference_data.price_questions(db))
    packet = _packet(workspace, project_folder(workspace, project))
    found = answers.in_packet(packet)
    return packet, [*found.costs, *found.award, *found.matches]


def _packet(workspace: Workspace, folder: str) -> Packet:
    """From the outbox, since an author's account may not be able to open the ledger."""
    try:
        return Packet.model_validate_json((workspace.outbox / folder / "packet.json").read_bytes())
    except (FileNotFoundError, ValidationError):
        raise InputError(
            f"`{folder}` has no packet yet", "Run `savefold run`, or start the daemon."
        ) from None


def _listing(asked: Sequence[Asked], wanted: Mapping[str, WantedFact]) -> object:
    questions = [
        {"message": each.question, "candidates": [{"id": f.id, **c.model_dump()} for c, f in each.choices]}
        for each in asked
    ]
    return {"questions": questions, "facts": [fact.model_dump() for fact in wanted.values()]}


def _print_listing(
    command: str, asked: Sequence[Asked], wanted: Mapping[str, WantedFact], packet: Packet | None
) -> None:
    currency = packet.currency if packet else None
    for each in asked:
        say(f"\n{each.question}")
        for choice, file in each.choices:
            lines = counted(choice.line_count or 0, "line")
            say(
                f"  {choice.label}"
                + ("" if choice.total is None else f": {money(choice.total, currency)} in {lines}")
            )
            say(f"    {command} {file.id}" + f" --date {NO_DATE}" * (NO_DATE in file.text))
    for miss in (miss for miss in (packet.near_misses if packet else ()) if miss.wanted):
        say(f"\n{miss.title} waits for these facts. Give your own values in place of the examples.")
        for fact in miss.wanted:
            say(f"  {fact.name}: {fact.means}")
        for id, description in {k: v for fact in miss.wanted for k, v in fact.lines.items()}.items():
            say(f"  The line {id} is: {description}")
        say(f"    {command} {shlex.join(f'{fact.name}={fact.example}' for fact in miss.wanted)}")
    if not asked and not wanted:
        say("Nothing waits for an answer.")


def _chosen(id: str, asked: Sequence[Asked], date: datetime.date | None) -> AnswerFile:
    file = next((file for each in asked for _, file in each.choices if file.id == id.lower()), None)
    if file is None:
        cure = "It may be answered, or have changed. Leave the id out to list what is asked now."
        if not re.fullmatch(r"[0-9a-f]{6}", id.lower()):
            cure = "Leave it out to list the ids. A fact is NAME=VALUE, in quotes if it has a space."
        raise InputError(f"nothing that is asked has a candidate `{id}`", cure)
    if NO_DATE in file.text and not date:
        raise InputError(f"the candidate `{id}` needs a date", f"Add --date {NO_DATE}.")
    return file._replace(text=file.text.replace(NO_DATE, str(date)))


def _fact(word: str, wanted: Mapping[str, WantedFact], packet: Packet) -> tuple[str, facts.Stated]:
    """Checked as a run will read it, since a fact that cannot be used is not asked for again."""
    written, _, text = word.partition("=")
    if not (asked := wanted.get(name := fact_name(written))):
        meant = nearest(name, wanted, 0.7)
        cure = (
            f"Did you mean `{meant}`?" if meant else "To change a stated fact, edit the note that holds it."
        )
        raise InputError(f"the packet does not ask for a fact `{written}`", cure)
    fact = Fact(**asked.model_dump(include={"type", "means", "most", "by_line"}))
    try:
        value = load_yaml(text, "") if text.lstrip().startswith(("[", "{")) else text.strip()
        stated = typed(Facts, {"facts": {name: value}}).facts[name]
        if fact.type in ("number", "money", "share"):
            stated = _as_read(fact, stated, packet.currency)
        if fact.names_lines:
            _check_lines(facts.by_name(fact, stated, packet.currency), name, packet)
        else:
            facts.as_range(fact, stated, packet.currency)
    except InputError as error:
        cure = error.cure or f"Write it as in {shlex.quote(f'{name}={asked.example}')}."
        raise InputError(f"the fact `{name}` cannot be used: {error.cause}", cure) from None
    return name, stated


def _as_read(fact: Fact, stated: facts.Stated, currency: str | None) -> facts.Stated:
    """By the rules of every amount that a person types, and written so that a note reads it one way."""

    def figure(text: str) -> str:
        if fact.type == "share":
            return _digits(round(100 * facts.as_range(fact, text, currency).likely, _FACT_DECIMALS)) + "%"
        try:
            return _digits(read_amount(text, signs_of(currency), _FACT_DECIMALS))
        except ValueError as error:
            raise InputError(str(error)) from None

    if isinstance(stated, Mapping):
        return {key: figure(text) for key, text in stated.items()}
    return figure(stated) if isinstance(stated, str) else stated


def _digits(number: float) -> str:
    """Three decimals would read as thousands."""
    digits = f"{Decimal(str(number)).normalize():f}"
    return digits + "0" * (len(digits.partition(".")[2]) == 3)


def _check_lines(ids: Collection[str], name: str, packet: Packet) -> None:
    known = {id for miss in packet.near_misses if name in miss.needs for id in miss.lines}
    if not ids:
        raise InputError("it names no line")
    if unknown := [id for id in ids if id not in known]:
        cure = "Leave the fact out to list the largest such lines with their ids."
        raise InputError(f"`{unknown[0][:60]}` is not the id of a line that it is asked about", cure)


def _save(root: Path, files: Sequence[AnswerFile]) -> list[str]:
    paths = [root / file.folder / file.name for file in files]
    if len(set(paths)) < len(paths):
        raise InputError("two of these answer the same question", "Choose one.")
    for path, file in zip(paths, files, strict=True):
        if path.is_symlink() or (path.exists() and path.read_bytes() != file.text.encode()):
            raise InputError(f"{path} holds another answer", "Edit it, or remove it and answer again.")
    for file in files:
        with directory(root, *file.folder.split("/")) as folder:
            folder.write(file.name, file.text)
    return list(map(str, paths))
