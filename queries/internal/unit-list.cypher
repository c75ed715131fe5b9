// Unit list: every unit, with its trace if asked
// A trace is [the files' places in path order, their own microseconds].
// :param traces => false
MATCH (unit:Unit {graph: $graph}) WHERE unit.id >= 0 AND unit.incgraph_load IS NOT NULL
RETURN unit.id AS id, unit.source AS source, unit.object AS object, unit.known AS known,
       unit.variant AS variant, unit.seconds AS seconds, unit.traced_files IS NOT NULL AS traced,
       unit.precompiled AS precompiled, unit.target AS target,
       CASE WHEN $traces AND unit.traced_files IS NOT NULL
         THEN [unit.traced_files, unit.traced_microseconds] END AS trace
ORDER BY id
