"""`declare`: a forward declaration stands in for the header of one of the project's own types."""

import re
from typing import NamedTuple

from incgraph.optimise.fix.source.edited_file import EditedFile, Original
from incgraph.optimise.fix.source.outline import Kind


class Declaration(NamedTuple):
    path: str
    namespaces: tuple[str, ...]
    name: str
    text: str


def write(page: EditedFile, declarations: list[Declaration]) -> None:
    """Among the file's own declarations if it has some, else first in the namespace, else in a new block."""
    original = page.original
    for namespaces in sorted({each.namespaces for each in declarations}):
        group = sorted((each for each in declarations if each.namespaces == namespaces), key=lambda d: d.name)
        used = re.search(rf"\b(?:{'|'.join(each.name for each in group)})\b", original.outline.code)
        first_use = original.outline.code.count("\n", 0, used.start()) + 1 if used else len(original.lines)
        opening = original.outline.structure.openings.get(namespaces)
        texts = [each.text for each in group]
        if neighbours := _neighbours(original, namespaces, first_use):
            for each in group:
                later = [line for line, name in neighbours if name > each.name]
                at = page.index(later[0]) if later else page.index(neighbours[-1][0]) + 1
                while not later and at < len(page.lines) and page.lines[at].number is None:
                    at += 1
                page.insert(at, _indent(original, neighbours[0][0]) + each.text)
        elif opening and opening < first_use and _is_plain(original, opening):
            at = page.index(opening) + 1
            indent = _indent(original, opening + 1 + page.lines[at].blank)
            page.insert(at, *[""] * page.lines[at].blank, *(indent + text for text in texts))
            page.insert(at + len(texts) + page.lines[at].blank, *[""] * (not page.lines[at].blank))
        else:
            last = max(
                (line for line in original.includes if line < first_use), default=min(original.includes)
            )
            at = page.index(last) + 1
            for index in range(at, len(page.lines)):  # Past the new includes that follow it.
                if page.lines[index].number and not page.lines[index].blank:
                    break
                at = index + 1 if page.spelling(index) else at
            page.insert_paragraph(at, *_wrapped(original, namespaces, texts))


def _neighbours(original: Original, namespaces: tuple[str, ...], before: int) -> list[tuple[int, str]]:
    """The lines that hold one forward declaration and nothing else, with their names."""
    return sorted(
        (each.line, name)
        for name, found in original.outline.structure.declared.items()
        for each in found
        if each.kind is Kind.FORWARD and each.namespaces == namespaces and each.line < before
        if original.lines[each.line - 1].strip() == (each.forward or "").encode()
        and _is_plain(original, each.line)
    )


def _is_plain(original: Original, number: int) -> bool:
    """Whether the line is under no more conditions than the file's includes."""

    def depth(line: int) -> int:
        words = re.findall(r"(?m)^\s*#\s*(if|endif)", "\n".join(original.outline.bare.split("\n")[:line]))
        return words.count("if") - words.count("endif")

    return original.ends_cleanly(number) and depth(number) == depth(min(original.includes))


def _indent(original: Original, number: int) -> str:
    text = b"".join(original.lines[number - 1 : number])
    return text[: len(text) - len(text.lstrip(b" \t"))].decode()


def _wrapped(original: Original, namespaces: tuple[str, ...], texts: list[str]) -> list[str]:
    if len(namespaces) > 1 and re.search(r"\bnamespace\s+\w+::", original.outline.code):
        namespaces = ("::".join(namespaces),)
    comment = re.search(rb"(?m)^\}([ \t]*//[ \t]*namespace) \w", b"".join(original.lines))
    closings = ["}" + (f"{comment[1].decode()} {name}" if comment else "") for name in reversed(namespaces)]
    return [*(f"namespace {name} {{" for name in namespaces), *texts, *closings]
