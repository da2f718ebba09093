"""A match against GNU Go, with a referee that shares no code with Keima."""
