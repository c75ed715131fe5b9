"""Small git repositories."""

import subprocess

from files import write

_SETTINGS = [
    "user.name=Test",
    "user.email=test@example.com",
    "commit.gpgsign=false",
    "protocol.file.allow=always",
]


def git(folder, *arguments):
    command = ["git", *(word for setting in _SETTINGS for word in ("-c", setting)), *map(str, arguments)]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder, files):
    """Commits {path: text}, where None deletes. The first commit makes the repository, on `main`."""
    write(folder, {path: text for path, text in files.items() if text is not None})
    for path in (path for path, text in files.items() if text is None):
        (folder / path).unlink()
    if not (folder / ".git").exists():
        git(folder, "init", "-q", "-b", "main")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "a change")
    return folder
