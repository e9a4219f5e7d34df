"""A whole analysis from one TOML file."""
