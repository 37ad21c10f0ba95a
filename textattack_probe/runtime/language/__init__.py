"""How the languages are spelt. Each has one TOML file here, whose keys docs/languages.md lists."""
