"""Small documents in the shapes that Doxygen writes, for tests that do not run it."""


def node_map(root, *boxes):
    """A map without edges. Each box is its number, its page or None, and its row."""
    areas = [
        f'<area shape="rect" id="node{number}"{f" href={chr(34)}${page}.html{chr(34)}" if page else ""} '
        f'title=" " alt="" coords="{number * 100},{row * 75 + 5},{number * 100 + 80},{row * 75 + 32}"/>\n'
        for number, page, row in ((1, None, 0), *boxes)
    ]
    return f'<map id="{root}" name="{root}">\n{"".join(areas)}</map>\n'


def edge_map(root, pages, edges):
    """A map as from 1.9.7. The root is node 1, and `pages` are the nodes from 2."""
    boxes = node_map(root, *((number, page, 1) for number, page in enumerate(pages, start=2)))
    polygons = [
        f'<area shape="poly" id="edge{number}_Node{tail:06}_Node{head:06}" coords="1,1,2,2,3,3,4,4"/>\n'
        for number, (tail, head) in enumerate(edges, start=1)
    ]
    return boxes.replace('id="node', 'id="Node00000').replace("</map>", "".join(polygons) + "</map>")


def compound(page, path, includes=(), included_by=(), *, more=""):
    """`includes` and `included_by` hold a page id or None, and a name."""
    lines = [
        f'    <{tag}{f" refid={chr(34)}{refid}{chr(34)}" if refid else ""} local="yes">{name}</{tag}>\n'
        for tag, mentions in (("includes", includes), ("includedby", included_by))
        for refid, name in mentions
    ]
    return (
        "<?xml version='1.0' encoding='UTF-8' standalone='no'?>\n"
        f'<doxygen version="1.9.4">\n  <compounddef id="{page}" kind="file" language="C++">\n'
        f"    <compoundname>{path.rpartition('/')[2]}</compoundname>\n{''.join(lines)}{more}"
        f'    <location file="{path}"/>\n  </compounddef>\n</doxygen>\n'
    )


def page(path, includes=()):
    """`includes` holds a page id or None, and a name."""
    lines = [
        f'<code>#include &quot;<a class="el" href="{link}_source.html">{name}</a>&quot;</code><br />\n'
        if link
        else f"<code>#include &lt;{name}&gt;</code><br />\n"
        for link, name in includes
    ]
    return (
        f"<html><head><title>demo: {path} File Reference</title></head><body>\n"
        f'<div class="headertitle"><div class="title">{path.rpartition("/")[2]} File Reference</div></div>\n'
        f'<div class="contents"><div class="textblock">{"".join(lines)}</div></div><!-- contents -->\n'
        "</body></html>\n"
    )


DOT = r"""digraph "app/main.c"
{
 // Node7 -> Node8
  node [fontname="Helvetica",shape=record];
  Node1 [label="app/main.c",color="black",tooltip="Says \"Node1 -> Node3 [\", label=x"];
  Node1 -> Node2 [color="midnightblue"];
  Node2 [label="lib/net.h",color="red",URL="$net_8h.html",tooltip=" "];
  Node2 -> Node3 [color="midnightblue"];
  Node3 [label="sys/so\lcket.h",color="grey75",tooltip=" "];
}
"""

SVG = """<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<!DOCTYPE svg PUBLIC "-//W3C//DTD SVG 1.1//EN" "svg11.dtd">
<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink">
<g class="graph"><title>lib/net.h</title>
<g class="node"><title>Node4</title><text>lib/net.h</text></g>
<g class="node"><title>Node9</title><a xlink:href="main_8c.html"><text>app/</text><text>main.c</text></a></g>
<g class="edge"><title>Node4&#45;&gt;Node9</title><path d="M50,-45C50,-36 50,-26 50,-19"/>
<polygon points="47,-46 50,-56 53,-46 47,-46"/></g>
</g></svg>
"""

# main.c includes net.h and log.h, and net.h includes a system header and types.h.
MAP = node_map("app/main.c", (2, "net_8h", 1), (5, "log_8h", 1), (3, None, 2), (4, "types_8h", 2))
MAP_INCLUDES = {("app/main.c", "net.h"), ("app/main.c", "log.h"), ("net.h", "types.h")}

XML = {
    "xml/main_8c.xml": compound("main_8c", "app/main.c", [("net_8h", "net.h"), (None, "stdio.h")]),
    "xml/net_8h.xml": compound("net_8h", "lib/net.h", included_by=[("main_8c", "app/main.c")]),
}
XML_INCLUDES = {("app/main.c", "lib/net.h"), ("app/main.c", "<external>/stdio.h")}
