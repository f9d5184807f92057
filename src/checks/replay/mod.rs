//! Rules that judge a hook by what it did, in whatever language it is written.

mod edits;

super::rules![
    timeout,
    output_flood,
    exit_1_does_not_block,
    depends_on_folder,
    crash,
    stdout_noise,
    output_not_json,
    hook_event_name,
    output_schema,
    ignored_output,
    background_child,
    broken_rewrite,
    ineffective_block,
    stop_loop,
    blocks_everything,
    unread_message,
    output_too_long,
    blanket_approval,
    dead_pattern,
    guard_gap,
    slow_hook,
    never_blocked,
];
