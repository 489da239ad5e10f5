"""The tables as Peewee sees them. Indexes, checks and triggers are in the migrations."""

from peewee import (
    BigIntegerField,
    BlobField,
    BooleanField,
    CompositeKey,
    DoubleField,
    IntegerField,
    Model,
    TextField,
)

from storage.engine.database import proxy


class Table(Model):
    class Meta:
        database = proxy
        legacy_table_names = False


class Requests(Table):
    id = TextField(primary_key=True)
    tenant = TextField()
    type = TextField()
    key = TextField(null=True)
    fingerprint = TextField(null=True)  # Of the content, to tell a repeat from a conflict.
    topic = TextField(null=True)
    created_at = DoubleField()
    key_digest = TextField(null=True)  # It outlasts the key, if that is erased.
    batch = TextField(null=True)
    already_in_batch = IntegerField()  # How many of its recipients were left out for that.


class Notices(Table):
    id = TextField(primary_key=True)
    request_id = TextField()
    tenant = TextField()
    kind = TextField()
    name = TextField()
    phone = TextField(null=True)
    slack_user = TextField(null=True)
    email = TextField(null=True)
    display_name = TextField(null=True)
    locale = TextField(null=True)
    timezone = TextField(null=True)
    topic_key = TextField(null=True)  # A digest of the tenant, the topic and the recipient.
    channels = TextField()  # JSON: each offered channel's resolution, reason and explanation.
    status = TextField()
    due_at = DoubleField()
    in_inbox = BooleanField()
    read_at = DoubleField(null=True)
    closed_at = DoubleField(null=True)  # When it was withdrawn or superseded.
    withdrawn_at = DoubleField(null=True)  # Set also if it had been superseded before.
    archived_at = DoubleField(null=True)
    batch = TextField(null=True)


class Deliveries(Table):
    """`Delivery` and `AttemptRecord` in `notices.delivery` explain the columns."""

    id = TextField(primary_key=True)
    notice_id = TextField()
    tenant = TextField()
    channel = TextField()
    words_id = TextField()
    first_due_at = DoubleField()
    expires_at = DoubleField(null=True)
    retry_of = TextField(null=True)
    status = TextField()
    due_at = DoubleField()
    updated_at = DoubleField()
    reason = TextField(null=True)
    ticket = TextField(null=True)
    lane = TextField()
    destination = TextField(null=True)
    attempts = IntegerField()
    extra_attempts = IntegerField()
    attempt = TextField(null=True)
    tried_at = DoubleField(null=True)
    lease_until = DoubleField(null=True)
    revisit_at = DoubleField(null=True)
    revisits = IntegerField()
    reference = TextField(null=True)
    operator = TextField(null=True)
    event_count = IntegerField()
    address = TextField(null=True)
    waits_for = TextField(null=True)
    declined_by = TextField(null=True)
    account = TextField(null=True)
    steady_lease_until = DoubleField(null=True)
    awaits_go_ahead = BooleanField(null=True)
    doubted_at = DoubleField(null=True)
    when_unsure = TextField()
    segments = IntegerField(null=True)
    terms = TextField(null=True)
    batch = TextField(null=True)
    digest = TextField(null=True)


class Words(Table):
    """What a request says on one channel or more."""

    id = TextField(primary_key=True)
    request_id = TextField()
    title = TextField(null=True)
    body = TextField()
    url = TextField(null=True)
    literal = TextField(null=True)


class Parts(Table):
    """`notices.words.Parts` explains the columns."""

    words_id = TextField(primary_key=True)
    subject = TextField()
    text = TextField()
    html = TextField(null=True)
    from_name = TextField(null=True)
    reply_to = TextField(null=True)
    footer = TextField(null=True)


class Attachments(Table):
    request_id = TextField()
    number = IntegerField()
    filename = TextField()
    content_type = TextField()
    content = BlobField()

    class Meta:
        primary_key = CompositeKey("request_id", "number")


class Events(Table):
    delivery_id = TextField()
    number = IntegerField()
    kind = TextField()
    at = DoubleField()
    detail = TextField(null=True)
    identity = TextField(null=True)
    attempt = TextField(null=True)
    outcome = TextField(null=True)
    operator = TextField(null=True)
    times = IntegerField()

    class Meta:
        primary_key = CompositeKey("delivery_id", "number")


class Work(Table):
    """A queued delivery that dispatch has yet to hand out."""

    id = TextField(primary_key=True)  # The ticket.
    delivery_id = TextField()
    tenant = TextField()
    channel = TextField()
    queue = TextField()
    flow = TextField()  # `Flow.key`, by which one index leads from each flow to the next.
    lane = TextField()
    type = TextField()  # Empty in a lane, where one order holds for all types.
    due_at = DoubleField()
    ready = BooleanField()  # Due. Work for later stays out of the index that dispatch walks.
    not_before = DoubleField()  # Until then it is in line, and its lane waits behind it.


class BusyLanes(Table):
    """A paced conversation that is taken: its one item is out, or its gap has yet to pass."""

    lane = TextField()
    from_rank = IntegerField()  # Work of a higher priority than this passes.
    queue = TextField()
    ticket = TextField()
    gap = DoubleField()
    free_at = DoubleField(null=True)  # Unknown until the item's call has ended.

    class Meta:
        primary_key = CompositeKey("lane", "from_rank")


class Batches(Table):
    id = TextField(primary_key=True)
    tenant = TextField()
    name = TextField(null=True)  # None once its last request is gone, until its members are too.
    type = TextField()
    created_at = DoubleField()
    withdrawn_at = DoubleField(null=True)
    withdrawn_by = TextField(null=True)  # The operator; or empty, if the tenant withdrew it.
    withdrawn_through = TextField(null=True)  # The last request seen to, while some are left.


class BatchMembers(Table):
    batch_id = TextField()
    recipient = TextField()  # A keyed hash, which outlasts their erasure.
    notice_id = TextField()  # Their latest.

    class Meta:
        primary_key = CompositeKey("batch_id", "recipient")


class BatchCounts(Table):
    """How many of a batch's deliveries stand so. The rows with no channel count its notices."""

    batch = TextField()
    tenant = TextField()
    channel = TextField()
    status = TextField()
    reason = TextField()
    shard = IntegerField()
    number = IntegerField()

    class Meta:
        primary_key = CompositeKey("batch", "tenant", "channel", "status", "reason", "shard")


class DigestItems(Table):
    """`storage.digest_windows` explains how these make windows."""

    delivery_id = TextField(primary_key=True)
    request_id = TextField()
    tenant = TextField()
    window_key = TextField()
    joins_at = DoubleField()
    closes_at = DoubleField()  # If it is the one that opens its window. Quiet hours aside.
    look_at = DoubleField()  # When a worker next looks whether its window closes.
    own_data = TextField()  # JSON: the recipient's, which is laid over the request's.


class DigestData(Table):
    """A request's data, for as long as it has items in open windows."""

    request_id = TextField(primary_key=True)
    data = TextField()


class DailySegments(Table):
    """`notices.daily_limit.Spent` explains the columns."""

    tenant = TextField(primary_key=True)
    day = IntegerField()
    segments = IntegerField()
    has_met_limit = BooleanField()


class Connections(Table):
    """`notices.flow.Connection` explains the columns."""

    name = TextField(primary_key=True)
    resume_at = DoubleField()
    unknowns = IntegerField()
    held_since = DoubleField(null=True)
    held_code = TextField(null=True)
    probe = TextField(null=True)
    probed_at = DoubleField()
    starts = TextField()
    credentials = TextField(null=True)  # A digest, to notice new ones.
    rate_limits = IntegerField()
    failed_at = DoubleField()
    proved_at = DoubleField()
    probed_tenant = TextField()
    next_start_at = DoubleField()
    updated_at = DoubleField()


class FailingDestinations(Table):
    """`notices.destination.FailingDestination` explains the columns."""

    connection = TextField()
    address = TextField()
    since = DoubleField()
    failed_at = DoubleField()
    failures = IntegerField()
    was_blocked = BooleanField()

    class Meta:
        primary_key = CompositeKey("address", "connection")


class OpenedConversations(Table):
    connection = TextField()
    address = TextField()
    credentials = TextField()
    destination = TextField()

    class Meta:
        primary_key = CompositeKey("address", "connection")


class Pauses(Table):
    tenant = TextField()
    channel = TextField()
    operator = TextField()
    since = DoubleField()

    class Meta:
        primary_key = CompositeKey("tenant", "channel")


class PastPauses(Table):
    tenant = TextField()
    channel = TextField()
    operator = TextField()
    since = DoubleField()
    lifted_at = DoubleField()
    lifted_by = TextField(null=True)

    class Meta:
        primary_key = CompositeKey("tenant", "channel", "since")


class SlackWorkspaces(Table):
    tenant = TextField(primary_key=True)
    sealed_token = TextField()
    rooms = TextField()


class ApiKeys(Table):
    id = TextField(primary_key=True)
    digest = TextField()
    tenant = TextField(null=True)  # None for an operator.
    created_at = DoubleField()
    revoked_at = DoubleField(null=True)
    label = TextField(null=True)
    scopes = TextField(null=True)  # With spaces between. None: all that its role allows.
    used_at = DoubleField(null=True)


class Sessions(Table):
    """A browser that signed in with a key."""

    digest = TextField(primary_key=True)
    key_id = TextField()
    expires_at = DoubleField()


class PersonTokens(Table):
    digest = TextField(primary_key=True)
    key_id = TextField()
    tenant = TextField()
    person = TextField()
    expires_at = DoubleField()


class InboxSigns(Table):
    """`storage.inbox_signs` explains them."""

    number = BigIntegerField(primary_key=True)
    at = DoubleField()
    names = TextField()  # With spaces between.


class People(Table):
    """`notices.people.Person` explains the columns."""

    key = TextField(primary_key=True)  # The tenant and the id, for one index to find any set.
    tenant = TextField()
    id = TextField()
    name = TextField(null=True)
    email = TextField(null=True)
    phone = TextField(null=True)
    slack_user = TextField(null=True)
    locale = TextField(null=True)
    timezone = TextField(null=True)
    quiet_hours = TextField(null=True)  # JSON, as is the next.
    muted = TextField(null=True)


class Suppressions(Table):
    """`notices.suppression.Suppression` explains the columns."""

    digest = TextField()  # Of the address.
    cause = TextField()
    at = DoubleField()
    tenant = TextField()
    category = TextField()
    until = DoubleField(null=True)
    code = TextField(null=True)
    delivery_id = TextField(null=True)

    class Meta:
        primary_key = CompositeKey("digest", "cause", "tenant", "category")


class OwnSecret(Table):
    """`storage.keyed_hashes` explains it."""

    id = IntegerField(primary_key=True)
    secret = TextField()


class TenantErasures(Table):
    """Those that have begun and not finished."""

    tenant = TextField(primary_key=True)
    since = DoubleField()
    after_request = TextField()  # How far it has come,
    after_event = BigIntegerField()  # and then how far in the feed.


class _Happening(Model):
    """`notices.happening.Happening` explains the columns."""

    type = TextField()
    at = DoubleField()
    tenant = TextField(null=True)
    person = TextField(null=True)
    request_id = TextField(null=True)
    notice_id = TextField(null=True)
    delivery_id = TextField(null=True)
    channel = TextField(null=True)
    reason = TextField(null=True)
    details = TextField(null=True)
    key = TextField(null=True)


class FeedArrivals(Table, _Happening):
    number = BigIntegerField(primary_key=True)


class Feed(Table, _Happening):
    position = BigIntegerField(primary_key=True)


class FeedHead(Table):
    id = IntegerField(primary_key=True)
    era = TextField()  # A restore begins a new one, in which positions may mean other events.
    position = BigIntegerField()  # The last that was given.


class FeedDeletions(Table):
    """The last event of each tenant that was deleted. The empty name stands for no tenant."""

    tenant = TextField(primary_key=True)
    position = BigIntegerField()


class Webhooks(Table):
    name = TextField(primary_key=True)
    position = BigIntegerField()  # Each event up to here was accepted, given up, or has a retry.
    holder = TextField(null=True)  # Whose lease it is,
    held_at = DoubleField()  # and when that was last renewed.
    down_code = TextField(null=True)  # The latest failure, while the endpoint counts as down.


class WebhookRetries(Table):
    """`storage.webhooks.retries.Retry` explains the columns."""

    webhook = TextField()
    position = BigIntegerField()
    attempts = IntegerField()
    first_failed_at = DoubleField()
    due_at = DoubleField()
    code = TextField()
    awaits_recovery = BooleanField()  # The next success of the endpoint may end its wait.

    class Meta:
        primary_key = CompositeKey("webhook", "position")


class Usage(Table):
    month = TextField()  # Such as 2027-01, in UTC.
    tenant = TextField()
    channel = TextField()
    shard = IntegerField()
    messages = BigIntegerField()
    segments = BigIntegerField()

    class Meta:
        primary_key = CompositeKey("month", "tenant", "channel", "shard")


class Counters(Table):
    name = TextField()
    labels = TextField()
    shard = IntegerField()
    value = DoubleField()

    class Meta:
        primary_key = CompositeKey("name", "labels", "shard")


class LastTimes(Table):
    """When something last happened."""

    name = TextField(primary_key=True)
    at = DoubleField()


class HookConfirmations(Table):
    """`storage.hook_confirmations.Confirmation` explains the columns."""

    channel = TextField(primary_key=True)
    url = TextField()
    asked_at = DoubleField()


class Workers(Table):
    """`storage.workers.Worker` explains the columns."""

    name = TextField(primary_key=True)
    command = TextField()
    seen_at = DoubleField()
    setups = TextField()
    stalled = TextField()


class SteadyClock(Table):
    id = IntegerField(primary_key=True)
    seconds = DoubleField()


class Origin(Table):
    """`storage.restores` explains the stamp."""

    id = IntegerField(primary_key=True)
    stamp = TextField()
    restored_at = DoubleField(null=True)  # When a restore was noticed, until it is settled.
    copied_at = DoubleField(null=True)  # The latest time at which the copy was known to be in use.


class KeptBack(Table):
    """What was open and due in a restored copy, until an operator settles the restore."""

    delivery_id = TextField(primary_key=True)


class DeadLetters(Table):
    """The in-process broker's dead-letter queue."""

    id = TextField(primary_key=True)
    queue = TextField()
    delivery_id = TextField(null=True)
