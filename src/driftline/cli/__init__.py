"""The `driftline` command. Commands import their dependencies when they run, so `--help` is instant."""
