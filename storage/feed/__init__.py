"""The event feed.

A change adds its events to `feed_arrivals`, and takes no lock for that. Later, whoever is about to
read moves all that has been committed into `feed`, and gives each the next position. So a
transaction that commits late gets late positions, and no cursor can have passed them.
"""
