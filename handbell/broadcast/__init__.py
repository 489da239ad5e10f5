"""Sends one type to the people in a CSV file, or says what that would do."""
