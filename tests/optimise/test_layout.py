"""New lines look like the file's own. In each case, `-` marks a line that goes and `+` one that comes."""

import pytest

from incgraph.optimise.editing.edits import AddedInclude, ForwardDeclaration, RemovedInclude, apply_edits
from incgraph.optimise.editing.source.edited_file import OriginalFile
from incgraph.optimise.editing.source.outline import Outline


def edited(case, *declarations):
    lines = [line.strip() for line in case.strip().split("\n")]
    old = [line for line in lines if not line.startswith("+")]
    edits = [RemovedInclude("/p/a.cc", number) for number, line in enumerate(old, 1) if line.startswith("-#")]
    edits += [AddedInclude("/p/a.cc", "", line.split()[1], 1) for line in lines if line.startswith("+#")]
    edits += [ForwardDeclaration("/p/a.cc", *each) for each in declarations]
    original = OriginalFile("/p/a.cc", "".join(line.removeprefix("-") + "\n" for line in old).encode())
    expected = "".join(line.removeprefix("+") + "\n" for line in lines if not line.startswith("-"))
    return apply_edits(original, edits), expected


@pytest.mark.parametrize(
    "case",
    [
        """#include "a.h"

        #include <stdio.h>
        +#include <string.h>

        #include <map>
        +#include <set>
        #include <vector>

        +#include "lib/b.h"
        #include "lib/c.h"
        """,
        """#include "z.h"
        +#include "new.h"
        #include "b.h"
        """,
        """#include "gtest/gtest.h"
        #include "db/b.h"
        #include "db/c.h"
        +#include "port/port.h"
        #include "util/d.h"
        """,
        """#include "config.h"
        +#include "b.h"
        #include "c.h"
        """,
        """#include "a.h"

        +#include <set>
        +
        #include "b.h"
        """,
        """#include <map>

        -#include "b.h"
        -
        int x;
        """,
        """#include <map>
        +#include <set>
        #ifdef WIDE
        #include <vector>
        #endif
        """,
    ],
)
def test_includes(case):
    file, expected = edited(case)
    assert file.content.decode() == expected


@pytest.mark.parametrize(
    "case",
    [
        """#include <map>
        namespace lib {
        class A;
        +class B;
        class C;
        B* make();
        }""",
        """#include <map>
        namespace lib {
        +class B;
        +
        B* make();
        }""",
        """#include <map>

        +namespace lib {
        +class B;
        +}  // namespace lib
        +
        namespace app {
        lib::B* make();
        }  // namespace app""",
    ],
)
def test_declarations(case):
    file, expected = edited(case, (("lib",), "B", "class B;"))
    assert file.content.decode() == expected


def test_the_proof_reads_the_same_lines_under_their_old_numbers():
    file, _ = edited("-#include <map>\n+#include <set>\n+#include <vector>\nint x;")
    assert file.content_to_prove == b"#include <set>\n#include <vector>\n#line 2\nint x;\n"


@pytest.mark.parametrize(
    ("code", "namespaces", "forward"),
    [
        ("namespace a::b { class API T final : public Base {}; }", ("a", "b"), "class T;"),
        ('namespace NS { struct LOCKABLE("x") T { void f() {} }; }', ("NS",), "struct T;"),
        ('extern "C" { union [[deprecated]] T { int i; }; }', (), "union T;"),
        ("template <class K, int N> class T {};", (), "template <class K, int N> class T;"),
        ("template <class K = int> class T {};", (), None),
        ("inline namespace v1 { class T {}; }", ("",), None),
        ("typedef struct { int i; } T;", (), None),
        ("enum class T { a };", (), None),
    ],
)
def test_how_a_type_is_declared_ahead(code, namespaces, forward):
    [declared] = Outline(code.encode()).declared["T"]
    assert (declared.namespaces, declared.forward) == (namespaces, forward)
