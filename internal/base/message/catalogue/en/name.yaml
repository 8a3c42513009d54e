name.full_width: 'unknown {{.kind}} {{quote .name}}; did you mean {{quote .nearest}}? It has full-width punctuation, where only the plain signs count.'
name.none_exists: 'unknown {{.kind}} {{quote .name}}; there is none'
name.unknown: 'unknown {{.kind}} {{quote .name}}; did you mean {{quote .nearest}}?'
