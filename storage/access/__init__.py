"""What lets someone in: API keys, sessions, people's tokens and unsubscribe links."""
