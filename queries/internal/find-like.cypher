// Find by part of a name: which files start or end like this, in any letter case?
// :param start => 'lo'
// :param end => 'log.h'
MATCH (file:File {graph: $graph})
WHERE toLower(file.name) STARTS WITH toLower($start) OR toLower(file.name) ENDS WITH toLower($end)
RETURN file.path AS path
ORDER BY path
