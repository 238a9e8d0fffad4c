"""The validator, with correlation on, beside the plain one."""

import random
from collections.abc import Iterator
from functools import partial

from benchmarks import Figure, best_of
from benchmarks._plain import plain_validate
from harness.office import HEADER
from savefold import pipeline
from savefold.run.inputs import Sources
from savefold.validate.validator import shape, validate


def run() -> Iterator[Figure]:
    for count, target, repeats in ((2, 5, 30), (50, 20, 10), (1000, 20, 3)):
        chance = random.Random(count)
        lines = [(chance.randint(1000, 900_000), 0.05, chance.uniform(0.06, 0.19), 0.2) for _ in range(count)]
        table = HEADER + "".join(f"L{n},Item {n},1,pcs,{cost},{cost}\n" for n, (cost, *_) in enumerate(lines))
        evidence = pipeline.read(Sources("bench", {"costs.csv": table.encode()}))
        effects = [
            {"line": f"L{n}", "reduction": dict(zip(("low", "likely", "high"), line[1:], strict=True))}
            for n, line in enumerate(lines)
        ]

        def ours(evidence=evidence, effects=effects) -> None:
            candidate = shape({"title": "Less", "effects": effects}, "person")
            assert validate(candidate, evidence).status == "validated"

        quick, plain = best_of(3 * repeats, ours), best_of(repeats, partial(plain_validate, lines))
        measured = f"{quick * 1e3:.2f} ms against {plain * 1e3:.0f} ms, {plain / quick:.0f} times faster"
        yield Figure(f"{count:,} lines", measured, f"at least {target} times", plain / quick >= target)
