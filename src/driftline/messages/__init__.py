"""The wording of alerts, checks, notes and health. No other package builds or reads these sentences."""
