"""What Neo4j Browser takes from outside: a link that fills its editor, favourites and a style sheet."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from importlib import resources
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

from incgraph.errors import InputError
from incgraph.facts import storable
from incgraph.files.output import write_file
from incgraph.server import Endpoint
from incgraph.views.paste import escaped
from incgraph.views.text import printable

FAVOURITES = "incgraph-favourites.zip"
STYLE = "incgraph.grass"
PICTURES = tuple(
    f"picture-{name}" for name in ("overview", "impact", "deps", "why", "cycles", "cuts", "uses")
)

# Neo4j's web server refuses a request of more than 20 KB, headers included.
_LONGEST_LINK = 16_000


def link(endpoint: Endpoint, statement: str, page: str | None = None) -> str:
    """Browser's address, with the server chosen and `statement` in the editor. It holds no login."""
    page = page or endpoint.browser_url
    if not page:
        raise InputError(
            f"Bolt does not tell where the Browser for {endpoint.uri} is\n"
            "Give its address, for example: --url http://localhost:7474/browser/"
        )
    if not re.fullmatch(r"https?://[^@?#\s]+", page) or not page.isprintable():
        raise InputError("--url is an http or https address without a login, a ? or a #")
    # Browser decodes the address before it splits it, so percent-encoding does not protect these two.
    statement = re.sub("[&#]", lambda found: escaped(found[0]), statement)
    server = urlsplit(endpoint.uri)
    fields = {
        "dbms": f"{server.scheme}://{server.netloc}",
        "db": endpoint.database,
        "cmd": "edit",
        "arg": storable(statement),
    }
    given = {key: value for key, value in fields.items() if value}
    address = f"{page}?{urlencode(given, quote_via=quote)}"
    if len(address) > _LONGEST_LINK:
        raise InputError("the query is too long for a link\nPaste it instead: incgraph queries NAME --inline")
    return address


def export(
    statements: Mapping[str, str], graph: str, target: Path, captions: bool = True
) -> tuple[Path, Path]:
    """Writes the favourites and the style sheet into the folder `target`, or to that zip and beside it.

    Returns the two paths. `captions` says whether the graph's files have that property, as older ones do not.
    """
    archive = target if target.suffix == ".zip" else target / FAVOURITES
    archive.parent.mkdir(parents=True, exist_ok=True)
    folder = re.sub(r"[/\\]", "-", f"incgraph {graph}")
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as favourites:
        for name, statement in _titled(statements):
            favourites.writestr(f"{folder}/{storable(name)}.cypher", statement)
    style = archive.with_name(STYLE)
    rules = resources.files(__package__).joinpath(STYLE).read_bytes()
    if not captions:
        rules = rules.replace(b"{caption}", b"{kind} {name}")
    write_file(archive, packed.getvalue())
    write_file(style, rules)
    return archive, style


def _titled(statements: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Each statement with a comment as its first line, which Browser shows as its title.

    Browser sorts favourites by title, so the pictures get numbers, which put them first and in order.
    """
    pictures = [name for name in PICTURES if name in statements]
    for name in dict.fromkeys([*pictures, *statements]):
        text = statements[name]
        if not text.startswith("//"):
            text = f"// {printable(name)}\n{text}"
        if name in pictures:
            text = f"// {pictures.index(name) + 1}.{text.removeprefix('//')}"
        yield name, text
