//! Rules that judge a hook by what it did, in whatever language it is written.

mod background_child;
mod blanket_approval;
mod blocks_everything;
mod broken_rewrite;
mod crash;
mod dead_pattern;
mod depends_on_folder;
mod edits;
mod exit_1_does_not_block;
mod guard_gap;
mod hook_event_name;
mod ignored_output;
mod ineffective_block;
mod never_blocked;
mod output_flood;
mod output_not_json;
mod output_schema;
mod output_too_long;
mod slow_hook;
mod stdout_noise;
mod stop_loop;
mod timeout;
mod unread_message;

/// In the order in which they are tried.
pub static RULES: &[&super::Rule] = &[
    &timeout::RULE,
    &output_flood::RULE,
    &exit_1_does_not_block::RULE,
    &depends_on_folder::RULE,
    &crash::RULE,
    &stdout_noise::RULE,
    &output_not_json::RULE,
    &hook_event_name::RULE,
    &output_schema::RULE,
    &ignored_output::RULE,
    &background_child::RULE,
    &broken_rewrite::RULE,
    &ineffective_block::RULE,
    &stop_loop::RULE,
    &blocks_everything::RULE,
    &unread_message::RULE,
    &output_too_long::RULE,
    &blanket_approval::RULE,
    &dead_pattern::RULE,
    &guard_gap::RULE,
    &slow_hook::RULE,
    &never_blocked::RULE,
];
