import pkgutil
import sys
from importlib import import_module

import benchmarks

if __name__ == "__main__":
    found = [module.name for module in pkgutil.iter_modules(benchmarks.__path__) if module.name[0] != "_"]
    for name in sys.argv[1:] or sorted(found, key=lambda name: name != "latency"):
        print(f"\n{name}", flush=True)
        for figure in import_module(f"benchmarks.{name}").run():
            outcome = {True: "met", False: "MISSED", None: ""}[figure.met]
            target = f"  [{figure.target}: {outcome}]" if figure.target else ""
            print(f"  {figure.name}: {figure.measured}{target}", flush=True)
