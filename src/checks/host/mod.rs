//! Rules about what this machine has. `check` may run elsewhere than the hooks will, so there they are only hints.

mod hookkit_binary;
mod missing_program;
mod newer_than_client;

/// In the order in which they are tried.
pub static RULES: &[&super::Rule] = &[&missing_program::RULE, &hookkit_binary::RULE, &newer_than_client::RULE];
