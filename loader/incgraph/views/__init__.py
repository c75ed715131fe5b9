"""Turns reports and graphs into what people look at. In every format, a file's name stays plain text.

Other rooms may import these:

- Reports: `text` (table, JSON, CSV and Markdown), `findings` (SARIF and GitHub's annotations), and `comment`
  (a review as a pull request's comment).
- Pictures: `picture` chooses what to show, and `drawing` writes it as DOT, Mermaid, GraphML or SVG.
- Neo4j Browser: `paste` writes values into a canned query, `examples` finds real ones, `guard` makes the
  query explain an empty answer, and `browser` makes links, favourites and the style sheet.
- `page` is the offline report page.
"""
