"""The Python API: one module per command, loaded when `satcurl` is first asked for it."""
