"""A small C project with a compile database, and git to keep it in."""

import json
import subprocess

from files import write

FILES = {
    "src/main.c": '#include "cart.h"\n#include <conf/limits.h>\n#include <later.h>\nint main(void) {}\n',
    "src/cart.c": '#include "cart.h"\n',
    "inc/cart.h": '#include "item.h"\n',
    "inc/item.h": "struct item { int price; };\n",
    "inc/conf/limits.h": "#define MOST 9\n",
    "first/conf/other.txt": "",
    "README": "A shop.\n",
    ".gitignore": "build/\nscratch/\n",
}


def make(folder, *, flags="-I../first -Igen -I../inc", compiler="cc", build="build", more=None, git=True):
    """Without `git`, the root is `src`."""
    write(folder, FILES | (more or {}))
    if git:
        (folder / ".git").mkdir(exist_ok=True)
    database(folder, flags=flags, compiler=compiler, build=build)
    return folder


def database(folder, *, flags, compiler="cc", build="build"):
    place = (folder / build).resolve()
    entries = [
        {
            "directory": str(place),
            "file": str(folder / "src" / name),
            "command": f"{compiler} {flags} -o {name}.o -c {folder / 'src' / name}",
        }
        for name in ("cart.c", "main.c")
    ]
    write(place, {"compile_commands.json": json.dumps(entries)})


def git(folder, *words):
    identity = ("-c", "user.name=t", "-c", "user.email=t@example.org", "-c", "commit.gpgsign=false")
    subprocess.run(["git", *identity, *words], cwd=folder, check=True, capture_output=True)


def commit(folder):
    if not (folder / ".git/HEAD").exists():
        git(folder, "init", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "change")
