"""Random projects as real bundles, and the best plan for them worked out the slow and obvious way."""

import math
import random
from dataclasses import dataclass, field
from datetime import date
from itertools import combinations, product

from harness.office import HEADER, note
from savefold import pipeline
from savefold.portfolio.plan.choose import choose
from savefold.portfolio.plan.menu import project_menu
from savefold.run.inputs import Inputs, Sources


@dataclass
class Sketch:
    """A yearly project, with no discounting. Each measure is the frontmatter of a note."""

    name: str
    lines: dict
    measures: dict
    caps: dict = field(default_factory=dict)

    def files(self):
        rows = "".join(f"{line},Item {line},1,pc,{cost},{cost}\n" for line, cost in self.lines.items())
        notes = {
            "project": note("project", recurs="yearly", discount_rate=0, uncertainty=0, currency="EUR"),
            **{
                f"cap-{line}": note("constraint", lines=[line], max_reduction=c)
                for line, c in self.caps.items()
            },
            **{name: note("measure", title=name, **keys) for name, keys in self.measures.items()},
        }
        return {"costs.csv": HEADER + rows} | {f"{name}.md": text for name, text in notes.items()}

    def packet(self):
        files = {name: text.encode() for name, text in self.files().items()}
        packet = pipeline.run(Inputs(Sources(self.name, files), date(2027, 1, 1))).packet
        assert len(packet.proposals) == len(self.measures), (packet.rejections, packet.baseline.questions)
        return packet

    def left(self, line, names):
        effects = [effect for name in names for effect in self.measures[name]["effects"]]
        return math.prod(1 - effect["reduction"] for effect in effects if effect["line"] == line)

    def allows(self, names):
        return all(
            set(self.measures[name].get("excludes", ())).isdisjoint(names)
            and set(self.measures[name].get("requires", ())) <= set(names)
            for name in names
        ) and all(1 - self.left(line, names) <= cap + 1e-9 for line, cap in self.caps.items())

    def cost(self, names):
        return sum(round(self.measures[name].get("implementation_cost", 0) * 100) for name in names) / 100

    def value(self, names):
        """Year by year, with the measures that still work in that year."""
        total = -self.cost(names)
        for year in range(10):
            alive = [name for name in names if year < self.measures[name].get("life_years", 10)]
            total += sum(cost * (1 - self.left(line, alive)) for line, cost in self.lines.items())
            total -= sum(self.measures[name].get("value_lost", 0) for name in alive)
        return total

    def sets(self):
        every = (s for size in range(len(self.measures) + 1) for s in combinations(self.measures, size))
        return [(self.cost(names), self.value(names)) for names in every if self.allows(names)]


def cut(line, reduction, lever="quantity"):
    return {"line": line, "lever": lever, "reduction": reduction}


def random_sketch(chance: random.Random, name, size, line_count=3):
    lines = {f"L{n}": chance.randrange(10_000, 90_000) for n in range(line_count)}
    names, measures = [f"m{n}" for n in range(size)], {}
    for own in names:
        levers = chance.sample(list(product(lines, ("quantity", "price"))), chance.choice((1, 1, 2)))
        effects = [cut(line, chance.randrange(3, 16) / 100, lever) for line, lever in levers]
        if chance.random() < 0.25:
            effects[-1]["reduction"] *= -1
        cost = 0 if chance.random() < 0.2 else chance.randrange(100, 3_000_000) / 100
        others = [other for other in names if other != own]
        extras = {
            "excludes": chance.sample(others, 1),
            "requires": chance.sample(others, 1),
            "value_lost": chance.randrange(100, 3000),
            "life_years": chance.randrange(2, 9),
        }
        chosen = {key: value for key, value in extras.items() if chance.random() < 0.2}
        measures[own] = {"effects": effects, "implementation_cost": cost, **chosen}
    return Sketch(name, lines, measures, {line: 0.3 for line in lines if chance.random() < 0.4})


def brute_force(sets, budget):
    """`sets` holds each project's costs and values."""
    return max(
        sum(value for _, value in each) for each in product(*sets) if sum(c for c, _ in each) <= budget + 1e-6
    )


def menus_of(*sketches):
    return [project_menu(sketch.name, sketch.packet().proposals) for sketch in sketches]


def plan_for(menus, budget, seconds=60):
    return choose(menus, round(budget * 100), "EUR", lambda: seconds)
