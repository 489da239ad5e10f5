"""The two databases: connections, deadlines, dialects and the schema's version."""
