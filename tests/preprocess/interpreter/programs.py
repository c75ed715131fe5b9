"""Seeded random macro programs, in which every wrong value changes which marker header is included."""

import random

OBJECTS = ["A", "B", "C", "D", "E_1", "E_2"]
FUNCTIONS = ["F", "G", "H"]
HEADERS = ["p.h", "q.h", "r.h", "s.h"]
FOLDERS = ["", "one/", "two/", "three/"]
NUMBERS = ["0", "1", "2", "3", "7", "010", "0x1F", "0b11", "1u", "2UL", "63", "255"]
NUMBERS += [str(2**63 - 1), f"{2**64 - 1}u", hex(2**64 - 1)]
CHARACTERS = ["'a'", r"'\n'", r"'\377'", r"'\x41'", "true", "false", "unknown"]
BINARY = "+ - * / % & | ^ < > <= >= == != && || << >>".split()  # noqa: SIM905
QUESTIONS = [
    "__has_builtin(__builtin_expect)",
    "__has_builtin(__builtin_none)",
    "__has_attribute(noreturn)",
    "__has_attribute(PICKED)",
    "__has_feature(cxx_rtti)",
    "defined(__has_extension)",
    "defined __cplusplus",
    "__INCLUDE_LEVEL__",
    "__GNUC__",
    "__OPTIMIZE__",
]
PRELUDE = """\
#ifndef __has_feature
#define __has_feature(x) 0
#endif
#define STR_(...) #__VA_ARGS__
#define STR(...) STR_(__VA_ARGS__)
#define CAT_(a, b) a ## b
#define CAT(a, b) CAT_(a, b)
#define SECOND_(a, b, ...) b
#define SECOND(...) SECOND_(__VA_ARGS__, 0, 0)
#define COUNT_(a, b, c, d, n, ...) n
#define COUNT(...) COUNT_(__VA_ARGS__, 4, 3, 2, 1, 0)
#define GNU(x, rest...) COUNT(x, ## rest)
#define LONE(...) COUNT(0, ## __VA_ARGS__)
#define OPT(x, ...) (x __VA_OPT__(+ COUNT(__VA_ARGS__)))
#define GLUE(x, ...) x ## __VA_OPT__(1)
#define APPLY(f, ...) f(__VA_ARGS__)
#define NONE
#define LATER(f) f NONE
#define AGAIN(...) __VA_ARGS__
#define ANGLED(name) <name.h>
#define PICKED unused
#define F(a, b) a
#define G(a, b) b
#define H(a, b) (a - b)
"""


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.markers = 0
        self.files = {}
        for folder in FOLDERS:
            for rank, name in enumerate(HEADERS):
                if folder == "three/" or self.random.random() < 0.5:
                    self.files[folder + name] = self.header(folder, rank)
        for unit in range(3):
            self.files[f"u{unit}.c"] = PRELUDE + self.block(0, 2, 10)
        self.files |= {f"m/m{number}.h": "" for number in range(self.markers)}
        self.flags = [self.command() for _ in range(6)]

    def pick(self, *choices):
        return self.random.choice(choices)

    def command(self):
        flags = [self.pick("-xc", "-xc++", "-xc++ -std=c++20", "-xc -std=c2x -O1 -funsigned-char"), "-Im"]
        for folder in [*self.random.choices(["one", "two", "three"], k=2), "three"]:
            options = ["-I", "-I", "-isystem", "-idirafter", *["-iquote"] * (folder != "three")]
            flags.append(f"{self.pick(*options)} {folder}")
        for name in self.random.sample(OBJECTS, 3):
            flags.append(self.pick(f"-D{name}", f"-D{name}={self.pick(*NUMBERS)}", f"-U{name}"))
        return " ".join(flags)

    def header(self, folder, rank):
        """It includes only later names, and its own name further along the path, so it ends."""
        name, body = HEADERS[rank], f"/* {folder}{rank} */\n" + self.block(rank + 1, 2, 4)
        if folder not in ("", "three/") and self.random.random() < 0.5:
            body += f"#if __has_include_next(<{name}>)\n#include_next <{name}>\n#endif\n"
            return "#pragma once\n" + body
        guard = f"GUARD_{rank}{self.pick('', folder[:-1])}"
        return self.pick(body, "#pragma once\n" + body, f"#ifndef {guard}\n#define {guard}\n{body}#endif\n")

    def block(self, rank, depth, length):
        return "".join(self.line(rank, depth) for _ in range(self.random.randint(1, length)))

    def marker(self):
        self.markers += 1
        name = f"m{self.markers - 1}"
        forms = [
            f"<{name}.h>",
            f'"{name}.h"',
            f"STR({name}.h)",
            f"ANGLED({name})",
            f"STR(CAT(m, {name[1:]}).h)",
        ]
        return f"#include {self.pick(*forms)}\n"

    def line(self, rank, depth):
        name = self.pick(*OBJECTS)
        match self.random.randrange(12 if depth else 8):
            case 0 | 1:
                return f"#undef {name}\n#define {name} {self.value(2)}\n"
            case 2:
                function = self.pick(*FUNCTIONS)
                body = self.value(2, ["a", "b"], FUNCTIONS[: FUNCTIONS.index(function)])
                return f"#undef {function}\n#define {function}(a, b) {body}\n"
            case 3:
                return f"#undef {self.pick(name, name, 'GUARD_2', 'PICKED')}\n"
            case 4:
                return f'#pragma {self.pick("push", "pop")}_macro("{name}")\n'
            case 5 | 6 if rank < len(HEADERS):
                header = self.pick(*HEADERS[rank:])
                return "#include " + self.pick(f'"{header}"', f"<{header}>", f"STR({header})") + "\n"
            case 5 | 6 | 7:
                return f"#if {self.condition()}\n{self.marker()}#endif\n"
        text = self.pick(f"#if {self.condition()}", f"#ifdef {name}", f"# ifndef {name} // why") + "\n"
        text += self.marker() + self.block(rank, depth - 1, 3)
        for opening in (
            self.pick(f"#elif {self.condition()}", f"#elifdef {name}", f"#elifndef {name}"),
            "#else",
        ):
            if self.random.random() < 0.5:
                text += f"{opening}\n{self.marker()}{self.block(rank, depth - 1, 3)}"
        return text + "#endif\n"

    def condition(self):
        value = self.value(3)
        name, header = self.pick(*OBJECTS), self.pick(*HEADERS, "absent.h")
        return self.pick(
            value,
            f"({value}) & 1",
            f"({value}) % 3 > 0",
            f"({value}) < 0",
            f"defined({name}) != !({value})",
            f"!defined {name} || \\\n {value}",
            self.pick(*QUESTIONS),
            self.pick(
                f'__has_include("one/../{header}")',
                f"__has_include(<{header}>)",
                f"__has_include(STR({header}))",
            ),
        )

    def value(self, depth, parameters=(), functions=FUNCTIONS):
        if not depth:
            return self.pick(*NUMBERS, *CHARACTERS, *OBJECTS * 3, *parameters * 8, *FUNCTIONS[:1])
        one, two, three = (self.value(self.random.randrange(depth), parameters, functions) for _ in range(3))
        sign = self.pick(*BINARY)
        call = self.pick(*functions) if functions else "SECOND"
        if sign in ("/", "%", "<<", ">>"):
            return f"(({one}) {sign} ((({two}) & 7) | 1))"
        return self.pick(
            f"{one} {sign} {two}",
            f"({one} {sign} {two} {self.pick('+', '<', '==', '&', '||')} {three})",
            f"{self.pick('-', '~', '!', '+')} {one}",
            f"({one} ? {two} : {three})",
            f"{call}({one}, {two})",
            f"APPLY({call}, {one}, {two})",
            f"AGAIN(LATER({call})({one}, {two}))",
            f"CAT(E_, {self.pick('1', '2', 'COUNT(x)', 'GNU(x, y)')})",
            f"CAT_({self.pick('1', '', 'E_')}, {self.pick('1', '2')})",
            f"SECOND({one}{self.pick('', ', ' + two)})",
            self.pick(
                "GNU(x)", f"GNU(x, {one})", "GNU(x,)", "LONE()", "LONE(x)", "LONE(NONE)", "COUNT((a, b), c)"
            ),
            self.pick(f"OPT({one})", f"OPT({one}, NONE)", f"OPT({one}, x, y)", "GLUE(E_, x)", "GLUE(A)"),
        )
