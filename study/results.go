package study

// Results holds records by the key of their run.
type Results map[string]Record
