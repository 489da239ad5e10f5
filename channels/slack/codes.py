"""What Slack's error codes mean for a post. A code that is not here may hide a success."""

from notices.outcome import Kind

RATE_LIMITED = {"ratelimited", "rate_limited"}
# Certain refusals, which a post's block may have caused.
BLOCK_REFUSALS = {
    *("invalid_blocks", "invalid_blocks_format", "msg_blocks_too_long"),
    *("msg_too_long", "invalid_arguments"),
}

_CODES = {
    # Slack says that part of the operation may have gone through, or does not say otherwise.
    Kind.UNKNOWN: "internal_error fatal_error service_unavailable",
    Kind.RETRY: """
        ratelimited rate_limited request_timeout team_added_to_org org_login_required
        message_limit_exceeded
    """,
    Kind.BLOCKED: """
        not_authed invalid_auth token_expired token_revoked account_inactive missing_scope
        not_allowed_token_type team_access_not_granted accesslimited enterprise_is_restricted
        two_factor_setup_required is_bot deprecated_endpoint method_deprecated unknown_method
    """,
    Kind.REFUSED: """
        channel_not_found not_in_channel is_archived team_not_found cannot_reply_to_message
        restricted_action_read_only_channel restricted_action_thread_only_channel
        restricted_action_non_threadable_channel restricted_action_thread_locked
        user_not_found user_disabled user_not_visible cannot_dm_bot invalid_user_combination
        method_not_supported_for_channel_type

        access_denied no_permission restricted_action ekm_access_denied app_access_restricted
        messages_tab_disabled

        no_text msg_too_long msg_blocks_too_long invalid_blocks invalid_blocks_format
        too_many_attachments attachment_payload_limit_exceeded too_many_contact_cards
        markdown_text_conflict missing_file_data slack_connect_canvas_sharing_blocked
        slack_connect_file_link_sharing_blocked slack_connect_lists_sharing_blocked

        invalid_metadata_format invalid_metadata_schema metadata_too_large
        metadata_must_be_sent_from_app

        invalid_arguments invalid_arg_name invalid_array_arg invalid_charset invalid_form_data
        invalid_post_type missing_post_type as_user_not_supported send_on_behalf_not_allowed
    """,
}

KIND_OF = {code: kind for kind, codes in _CODES.items() for code in codes.split()}
