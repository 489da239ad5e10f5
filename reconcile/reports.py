"""Records a provider's report, whether it came by callback, from an operator or from a poll."""

from notices import lifecycle
from notices.delivery import Event
from notices.errors import NotFound
from notices.outcome import Report
from notices.settings import DeliverySettings
from storage import history
from storage.change import changing_deliveries


def record(delivery_id: str, report: Report, settings: DeliverySettings) -> bool:
    """Returns whether it moved the status."""
    with changing_deliveries([delivery_id]) as change:
        was = change.deliveries.get(delivery_id)
        if was is None:
            raise NotFound("no delivery has that id")
        if history.has_report(delivery_id, report.identity):
            return False
        delivery = lifecycle.reported(was, report, change.now, settings)
        event = Event(report.kind, change.now, report.code, report.identity)
        if report.kind == delivery.status:
            change.save_with(delivery, event)
        else:
            change.save_with(was, event)
            change.save(delivery)
        return delivery.status is not was.status
