"""Writes the inert skills of bad-skills.toml to folders, so that any scanner can read them.

Usage: python3 unpack_bad_skills.py FOLDER
"""

import sys
import tomllib
from pathlib import Path


def unpack(root: Path) -> None:
    source = Path(__file__).with_name("bad-skills.toml").read_text(encoding="utf-8")
    for index, skill in enumerate(tomllib.loads(source)["skill"]):
        folder = root / ("held-out" if index % 2 else "tuning") / skill["name"]
        head = f"name: {skill['name']}\ndescription: {skill['description']}\n"
        head += skill.get("frontmatter", "")
        files = {"SKILL.md": f"---\n{head}---\n{skill['body']}", **skill.get("files", {})}
        for name, text in files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode("utf-16" if name in skill.get("utf16", []) else "utf-8"))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    unpack(Path(sys.argv[1]))
