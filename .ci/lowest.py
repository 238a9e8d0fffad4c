"""Prints the lowest version that pyproject.toml allows of each package that users install, as pip's pins."""

import sys
import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
extras = {name: packages for name, packages in project["optional-dependencies"].items() if name != "dev"}
for packages in (project["dependencies"], *extras.values()):
    for requirement in packages:
        if ">=" not in requirement:
            sys.exit(f"pyproject.toml: {requirement} has no lowest version. Declare one that you have run.")
        print(requirement.replace(">=", "=="))
