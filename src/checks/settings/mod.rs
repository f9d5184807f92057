//! Rules about the files that hold hooks, and about each hook's entry.

mod edits;

super::rules![
    unreadable_file,
    file_encoding,
    invalid_json,
    invalid_setting,
    invalid_entry,
    misplaced_hooks,
    duplicate_key,
    unknown_event,
    unread_settings,
    hooks_disabled,
    unsupported_handler,
    dead_matcher,
    dead_condition,
    ignored_field,
    async_guard,
    duplicate_hook,
    timeout_in_milliseconds,
    unusable_http_hook,
    invalid_config,
    unused_ignore,
];
