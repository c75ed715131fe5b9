"""Adds forward declarations to a file, where the file's author would have put them.

They go among the file's own forward declarations of that namespace if it has some. Otherwise they go at the
start of the namespace, or else in a new block after the includes. They always come before their first use.
"""

import re
from typing import NamedTuple

from incgraph.optimise.editing.source.edited_file import EditedFile, OriginalFile
from incgraph.optimise.editing.source.structure import NameKind


class ForwardDeclaration(NamedTuple):
    """The edit that declares one of the project's types in the file `path`, in place of its header."""

    path: str
    namespaces: tuple[str, ...]
    name: str
    text: str  # Such as `class Table;`.


class _ExistingDeclaration(NamedTuple):
    line: int
    name: str


def add_declarations(file: EditedFile, declarations: list[ForwardDeclaration]) -> None:
    original = file.original
    for namespaces in sorted({each.namespaces for each in declarations}):
        group = [each for each in declarations if each.namespaces == namespaces]
        group.sort(key=lambda each: each.name)
        texts = [each.text for each in group]
        first_use = _first_use(original, [each.name for each in group])
        opening = original.outline.structure.namespace_openings.get(namespaces)
        if existing := _existing_declarations(original, namespaces, first_use):
            for declaration in group:
                _insert_among(file, declaration, existing)
        elif opening and opening < first_use and _is_unconditional(original, opening):
            _insert_after_opening(file, texts, opening)
        else:
            _insert_after_includes(file, _in_namespaces(original, namespaces, texts), first_use)


def _first_use(original: OriginalFile, names: list[str]) -> int:
    """Returns the first line of code that has any of `names`, or else the file's last line."""
    code = original.outline.code
    use = re.search(rf"\b(?:{'|'.join(names)})\b", code)
    return code.count("\n", 0, use.start()) + 1 if use else len(original.lines)


def _existing_declarations(
    original: OriginalFile, namespaces: tuple[str, ...], before_line: int
) -> list[_ExistingDeclaration]:
    """Returns the lines in that namespace that hold one forward declaration and nothing else, in order."""
    existing = []
    for name, declarations in original.outline.structure.declared.items():
        for each in declarations:
            if each.kind is not NameKind.FORWARD or each.namespaces != namespaces or each.line >= before_line:
                continue
            fills_its_line = original.lines[each.line - 1].strip() == (each.forward or "").encode()
            if fills_its_line and _is_unconditional(original, each.line):
                existing.append(_ExistingDeclaration(each.line, name))
    return sorted(existing)


def _insert_among(
    file: EditedFile, declaration: ForwardDeclaration, existing: list[_ExistingDeclaration]
) -> None:
    """Keeps the alphabetical order."""
    successor = next((each for each in existing if each.name > declaration.name), None)
    if successor:
        index = file.index_of(successor.line)
    else:
        index = file.index_of(existing[-1].line) + 1
        while index < len(file.lines) and file.lines[index].number is None:  # Past those just added.
            index += 1
    file.insert(index, _indent_of(file.original, existing[0].line) + declaration.text)


def _insert_after_opening(file: EditedFile, texts: list[str], opening: int) -> None:
    """Makes `texts` the first paragraph of the namespace that opens on line `opening`."""
    index = file.index_of(opening) + 1
    if file.lines[index].is_blank:
        indent = _indent_of(file.original, opening + 2)
        file.insert(index, "", *(indent + text for text in texts))
    else:
        indent = _indent_of(file.original, opening + 1)
        file.insert(index, *(indent + text for text in texts), "")


def _insert_after_includes(file: EditedFile, texts: list[str], first_use: int) -> None:
    includes = file.original.includes
    last_include = max((line for line in includes if line < first_use), default=min(includes))
    position = file.index_of(last_include) + 1
    for index in range(position, len(file.lines)):  # Go past the new includes that follow it.
        line = file.lines[index]
        if line.number and not line.is_blank:
            break
        if file.spelling_at(index):
            position = index + 1
    file.insert_paragraph(position, *texts)


def _is_unconditional(original: OriginalFile, line: int) -> bool:
    """Whether what follows the line is outside comments, and within no more `#if`s than the includes are."""

    def depth_after(number: int) -> int:
        text = "\n".join(original.outline.without_comments.split("\n")[:number])
        directives = re.findall(r"(?m)^\s*#\s*(if|endif)", text)
        return directives.count("if") - directives.count("endif")

    return original.ends_cleanly(line) and depth_after(line) == depth_after(min(original.includes))


def _indent_of(original: OriginalFile, line: int) -> str:
    text = b"".join(original.lines[line - 1 : line])  # Empty past the end of the file.
    return text[: len(text) - len(text.lstrip(b" \t"))].decode()


def _in_namespaces(original: OriginalFile, namespaces: tuple[str, ...], texts: list[str]) -> list[str]:
    """Wraps `texts` in namespaces, with `namespace a::b` and `}  // namespace a` if the file writes those."""
    if len(namespaces) > 1 and re.search(r"\bnamespace\s+\w+::", original.outline.code):
        namespaces = ("::".join(namespaces),)
    comment = re.search(rb"(?m)^\}([ \t]*//[ \t]*namespace) \w", b"".join(original.lines))
    openings = [f"namespace {name} {{" for name in namespaces]
    closings = [f"}}{comment[1].decode()} {name}" if comment else "}" for name in reversed(namespaces)]
    return [*openings, *texts, *closings]
