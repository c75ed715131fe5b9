"""A small repository with a history to measure."""

from changes.branch import BASE, Branch
from repositories import commit, git
from scenario import pick

HEAVIER = {"app/alone.c": '\n#include "big.h"\n' + BASE["app/alone.c"]}


class Past(Branch):
    """Its compile database has every `.c` file that is checked out."""

    flags = ("--exact",)

    def commit(self, *changes):
        """Makes a commit of each {path: text}, and returns their hashes."""
        return [git(commit(self.folder, change), "rev-parse", "HEAD") for change in changes]

    def of(self, *changes):
        """Commits `BASE` and the changes, and loads the last. Returns all hashes."""
        hashes = self.commit(BASE, *changes)
        self.load()
        return hashes

    def history(self, *arguments):
        """The answer in order of the commits, which must add up."""
        answer = self.project.json("history", "--by", "date", *arguments)
        rows, totals = answer["rows"], answer["totals"]
        if rows:
            assert sum(pick(rows, "growth")) == totals["bytes_after"] - totals["bytes_before"]
        return answer

    def rows(self, keys, *arguments):
        return pick(self.history(*arguments)["rows"], keys)

    def loaded_sizes(self, hashes):
        """By a checkout and a whole load of each. The graph is then that of `main` again."""
        sizes = [self.size_of(each) for each in hashes]
        self.size_of("main")
        return sizes

    def stored(self):
        query = "MATCH (c:Commit {graph: $graph}) RETURN c.hash AS hash ORDER BY c.position"
        return pick(self.project.cypher(query), "hash")
