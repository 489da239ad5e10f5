from channels import catalog
from notices.rendering import Draft


def render(notice_type, data):
    """The words for each channel that the type offers."""
    draft = Draft(notice_type, data)
    return {channel: catalog.render(draft, channel) for channel in notice_type.channels}
