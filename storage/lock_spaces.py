"""The first of the two numbers that name an advisory lock. Each kind of lock needs its own.

0 is taken by the migrations, in `storage.engine.schema`.
"""

DISPATCH = 1
TOPICS = 2
CLAIMS = 3
PEOPLE = 4
BATCHES = 5
WINDOWS = 6
ADDRESSES = 7
