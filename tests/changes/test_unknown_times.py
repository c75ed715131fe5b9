"""`review` gives no seconds for a line that only units without a recorded time read."""

import pytest

from changes.branch import BASE, RANGE
from files import write
from scenario import pick

pytestmark = pytest.mark.tools


def test_an_untimed_line_is_blank_and_a_rebuild_makes_the_seconds_stale(project, branch):
    change = {name: BASE[name] + '#include "big.h"\n' for name in ("app/main.c", "app/alone.c")}
    branch.make(change, "--exact")
    log = "# ninja log v5\n0\t{}\t0\tbuild/app/main.c.o\t0\n"
    write(branch.folder, {".ninja_log": log.format(7000)})
    answer = branch.load().review()
    seconds = dict(pick([row for row in answer["rows"] if row["line"]], "from seconds"))
    assert seconds["app/alone.c"] is None
    assert seconds["app/main.c"] > 1
    for format in "table", "markdown", "github":
        text = project.run("review", RANGE, "--format", format).out
        assert f"{seconds['app/main.c']:.2f}" in text
        assert "0.00" not in text
    assert "stale" not in answer
    write(branch.folder, {".ninja_log": log.format(9000)})
    assert branch.review()["stale"] is True
