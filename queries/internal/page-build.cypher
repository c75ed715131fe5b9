// Page build: the parts of the build, each with those that are made or run again after it, for the report page
// A part is named by [label, key]: a unit by its id, a file or an input by its path, the others by name.
MATCH (part:Unit|Target|Test|Input {graph: $graph}) WHERE part.incgraph_load IS NOT NULL
RETURN [label IN ['Unit', 'Target', 'Test', 'Input'] WHERE label IN labels(part)][0] AS label,
       coalesce(part.id, part.path, part.name) AS key, part.type AS type, part.default AS default,
       part.configures AS configures,
       [(part)-[:LINKED_INTO|FEEDS]->(next) |
         [[label IN ['Unit', 'Target', 'Test', 'File'] WHERE label IN labels(next)][0],
          coalesce(next.id, next.path, next.name)]]
       + [(test)-[:RUNS]->(part) | ['Test', test.name]] AS next
ORDER BY label, key
