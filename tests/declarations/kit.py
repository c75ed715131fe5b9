"""A header with a declaration of each kind, and sources that use them by name or without."""

import json

from files import write

KIT = """// Copyright 2026 The Kit Authors. Licensed under the MIT licence.
#ifndef KIT_KIT_H_
#define KIT_KIT_H_
#include <functional>
#define INNER 2
#define OUTER (INNER + 1)
#define SWITCH 1
#define UNUSED 0
namespace kit {
class Elsewhere;
struct Base { int id; };
struct Derived : Base {};
class Widget { public: int size() const; };
struct Meters { Meters(int); };
struct Point { int x; };
enum Colour { kRed };
typedef long Count;
extern int counter;
int twice(int);
double twice(double);
inline int quad(int x) { return twice(twice(x)); }
bool operator<(const Point&, const Point&);
Point operator+(const Point&, const Point&);
template <class T> T pick(T a, T) { return a; }
int on_windows();
}
template <> struct std::hash<kit::Point> { size_t operator()(const kit::Point&) const; };
#endif
"""
USES = {
    "arrow": '#include "factory.h"\nint f() { return make()->size(); }',
    "base": "int f(kit::Derived* d) { return sizeof(*d); }",
    "conversion": '#include "factory.h"\nvoid f() { walk(3); }',
    "plus": "kit::Point f(kit::Point a) { return a + a; }",
    "sort": "#include <algorithm>\nvoid f(kit::Point* p) { std::sort(p, p + 2); }",
    "macro": "int f() { return OUTER; }",
    "condition": "#if SWITCH\nint f();\n#endif",
    "enumerator": "int f() { return kit::kRed; }",
    "variable": "kit::Count f() { return kit::counter; }",
    "overload": "double f() { return kit::twice(0.5); }",
    "indirect": "int f() { return kit::quad(1); }",
    "template": "int f() { return kit::pick(1, 2); }",
    "via_header": '#include "wrapper.h"',
    "definition": "int kit::twice(int x) { return 2 * x; }",
    "local": "int f() { int twice = 2, counter = 1; struct Widget {} w; return twice + counter + sizeof w; }",
    "windows": "#ifdef _WIN32\nint f() { return kit::on_windows(); }\n#endif",
    "own_forward": "namespace kit { class Elsewhere {}; }\nkit::Elsewhere e;",
}
FILES = {f"{name}.cc": f'#include "kit.h"\n{code}\n' for name, code in USES.items()} | {
    "kit.h": KIT,
    "factory.h": "#pragma once\nnamespace kit { class Widget; struct Meters; }\n"
    "kit::Widget* make();\nvoid walk(const kit::Meters&);\n",
    "wrapper.h": '#pragma once\n#include "kit.h"\ninline int wrapped() { return kit::twice(1); }\n',
}


def load(project, files=FILES, command="g++ -std=c++17"):
    """Loads a build of all the sources among `files`."""
    sources = [name for name in files if name.endswith((".c", ".cc"))]
    entries = [
        {"directory": str(project.folder), "file": name, "command": f"{command} -c {name}"}
        for name in sources
    ]
    write(project.folder, files | {"compile_commands.json": json.dumps(entries)})
    loaded = project.run(
        "load", project.folder / "compile_commands.json", "--exact", "--root", project.folder
    )
    assert loaded.status == 0, loaded.err
    return project
