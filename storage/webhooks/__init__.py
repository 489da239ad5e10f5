"""How far each webhook has come in the feed, who sends to it, and what must be tried again.

An event that is accepted at once leaves no row. No row holds anything of an event but its position.
"""
