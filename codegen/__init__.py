"""The opweave generator: load a schema file, check it, classify its formulas and render C."""
