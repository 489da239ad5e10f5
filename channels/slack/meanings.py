"""Plain words for Slack's codes."""

from notices.meaning import each, of_address, of_message, of_recipient, of_setup, passing

_REMAP = "Map the room to another conversation."
_NEW_TOKEN = "Install the app again, and give Handbell its new bot token."
_ASK_ADMIN = "Ask the workspace's admin to allow it."

FAILURES = {
    **each(
        "internal_error fatal_error service_unavailable request_timeout",
        passing("Slack had a fault of its own."),
    ),
    **each(
        "ratelimited rate_limited message_limit_exceeded",
        passing("Slack is limiting how much the app may post."),
    ),
    **each(
        "team_added_to_org org_login_required",
        passing("The workspace is being moved into an organisation."),
    ),
    **each(
        "not_authed invalid_auth token_expired token_revoked account_inactive unreadable_token",
        of_setup("The Slack token is not valid, or is no longer.", _NEW_TOKEN),
    ),
    **each(
        "not_allowed_token_type is_bot team_access_not_granted team_not_found",
        of_setup("The Slack token is of the wrong kind, or for another workspace.", _NEW_TOKEN),
    ),
    "missing_scope": of_setup(
        "The app lacks a scope.", "Grant it chat:write, and im:write for direct messages."
    ),
    **each(
        """accesslimited enterprise_is_restricted two_factor_setup_required access_denied
        no_permission restricted_action ekm_access_denied app_access_restricted""",
        of_setup("The workspace's rules do not let the app post this.", _ASK_ADMIN),
    ),
    **each(
        "deprecated_endpoint method_deprecated unknown_method",
        of_setup(
            "Slack does not know the call that Handbell made.",
            "See that Handbell is up to date, and that it calls Slack's own address.",
        ),
    ),
    "channel_not_found": of_setup(
        "Slack knows no such conversation, or hides it from the app.",
        "Check the room's ID, and invite the app.",
    ),
    "not_in_channel": of_setup("The app is not in that conversation.", "Invite it."),
    "is_archived": of_setup("The conversation is archived.", _REMAP),
    **each(
        """cannot_reply_to_message restricted_action_read_only_channel
        restricted_action_thread_only_channel restricted_action_non_threadable_channel
        restricted_action_thread_locked method_not_supported_for_channel_type""",
        of_setup("The conversation does not take posts of this kind.", _REMAP),
    ),
    "messages_tab_disabled": of_setup(
        "The app's direct messages are turned off.", "Turn on the Messages tab in its App Home."
    ),
    "user_not_found": of_address("The workspace has no such member."),
    "cannot_dm_bot": of_address("That member is a bot, and takes no direct message."),
    "user_disabled": of_recipient("That member's Slack account is deactivated."),
    **each(
        "user_not_visible invalid_user_combination",
        of_recipient("Slack does not let the app write to that member."),
    ),
    "no_text": of_message("The post has no text."),
    **each(
        """msg_too_long msg_blocks_too_long too_many_attachments too_many_contact_cards
        attachment_payload_limit_exceeded""",
        of_message("The post is larger than Slack takes.", "Shorten it"),
    ),
    **each(
        """slack_connect_canvas_sharing_blocked slack_connect_file_link_sharing_blocked
        slack_connect_lists_sharing_blocked""",
        of_message(
            "It links to something that may not be shared outside the workspace.", "Remove the link"
        ),
    ),
    **each(
        "invalid_blocks invalid_blocks_format markdown_text_conflict missing_file_data",
        of_message("Slack could not lay the post out."),
    ),
    "metadata_must_be_sent_from_app": of_setup("The Slack token is not an app's.", _NEW_TOKEN),
    **each(
        """invalid_metadata_format invalid_metadata_schema metadata_too_large invalid_arguments
        invalid_arg_name invalid_array_arg invalid_charset invalid_form_data invalid_post_type
        missing_post_type as_user_not_supported send_on_behalf_not_allowed""",
        of_setup(
            "Slack could not read the call that Handbell made.",
            "See that Handbell is up to date, and that no proxy changes its calls.",
        ),
    ),
}

_ASK_NOW = "`handbell reconcile` then asks again at once."
_INVITE = "Invite the app to the conversation."
_LOOK = "Look for the post in the conversation."
DOUBTS = {
    "missing_scope": of_setup(
        "Slack will not show the history, as the app lacks a history scope.",
        "Grant channels:history, groups:history and im:history.",
        _ASK_NOW,
    ),
    "not_in_channel": of_setup(
        "Slack will not show the history to a non-member.", _INVITE, _ASK_NOW
    ),
    "channel_not_found": of_setup("Slack will not show the history.", _INVITE, _ASK_NOW),
    "no_credentials": of_setup(
        "Slack cannot be asked, as the tenant is not connected.", "Connect it again.", _ASK_NOW
    ),
    "unmarked_post": passing(
        "The app made a post at that time that has no marker, and may be this one.", _LOOK
    ),
    "posted_by_another_bot": passing("Its marker is there, but on another app's post.", _LOOK),
    "history_limited": passing("The workspace's plan hides part of the history.", _LOOK),
    "history_incomplete": passing("The conversation's history could not be read in full.", _LOOK),
}
