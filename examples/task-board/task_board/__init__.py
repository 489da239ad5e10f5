"""A task board that tells people of their tasks through Handbell."""
