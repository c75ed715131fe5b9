"""Makes a stored graph look as an earlier release left it."""

import base64
import json
import zlib

from incgraph.workspace.staleness.fingerprint import Fingerprint


def store_fingerprint_in_format_1(project):
    stored = project.graph.read(lambda context: context.snapshot.info.stamp)
    fields = vars(Fingerprint.of(stored)).copy()
    del fields["generations"]
    stamp = "1:" + base64.b64encode(zlib.compress(json.dumps(fields).encode())).decode()
    project.cypher("MATCH (g:Graph {name: $graph}) SET g.stamp = $stamp", stamp=stamp)
