"""usage: record_entry_points.py PYPROJECT FOLDER VERSION

Writes as much of a .dist-info folder as lets a package in the build tree offer its entry points.
"""

import configparser
import sys
from pathlib import Path

import tomllib

project = tomllib.loads(Path(sys.argv[1]).read_text())["project"]
folder = Path(sys.argv[2])
folder.mkdir(parents=True, exist_ok=True)
(folder / "METADATA").write_text(f"Name: {project['name']}\nVersion: {sys.argv[3]}\n")
groups = configparser.ConfigParser()
groups.read_dict(project.get("entry-points", {}))
with (folder / "entry_points.txt").open("w") as file:
    groups.write(file)
