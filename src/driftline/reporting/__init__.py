"""The report tables as HTML, Markdown, terminal text and exports."""
