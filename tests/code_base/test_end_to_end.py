"""From a build on disk to answers from the real server."""

from workshop import database

FILES = {
    "src/app.c": '#include "app.h"\n#include <stdio.h>\n',
    "src/tool.c": "#ifdef FAST\n#include <base.h>\n#endif\n",
    "src/app.h": "#pragma once\n#include <base.h>\n",
    "inc/base.h": "int base;\n",
    "inc/idle.h": "",
}


def test_a_build_answers_what_a_change_rebuilds(project):
    root = project.write(FILES)
    database(root, "cc -Iinc -c src/app.c", "cc -Iinc -c src/tool.c")
    assert project.run("load", root, "--root", root).status == 0
    assert project.rows("impact", "base.h", "--sources", keys="path distance") == [
        ("src/tool.c", 1),
        ("src/app.c", 2),
    ]
    assert project.rows("why", "app.c", "base.h", keys="to line") == [("src/app.h", 1), ("inc/base.h", 2)]
    assert project.rows("unused") == ["inc/idle.h"]
    assert project.json("impact", "stdio.h")["complete"] is True


def test_an_ambiguous_include_makes_a_trees_answers_lower_bounds(project):
    root = project.write(FILES | {"old/base.h": ""})
    assert project.run("load", root).status == 0
    assert project.json("impact", "inc/base.h")["complete"] is False
    assert ("ambiguous-include", "src/app.h") in project.rows("doctor", keys="problem path")
