"""The report page: one HTML file that holds its data, its style and its scripts.

`gather` reads the data from a graph, and `as_html` makes the page of it. The scripts are in `assets/`.
"""

from incgraph.views.page.content import gather
from incgraph.views.page.document import SIGNATURE, as_html

__all__ = ["SIGNATURE", "as_html", "gather"]
