//! Rules that read a hook's command and the scripts behind it.

mod bad_shebang;
mod bashism;
mod echo_mangles_json;
mod env_not_persisted;
mod errexit_hides_status;
mod exec_form;
mod jq_quoted_output;
mod lost_exit_code;
mod missing_script;
mod needs_terminal;
mod not_executable;
mod output_by_path;
mod relative_path;
mod script_encoding;
mod script_not_committed;
mod shell_syntax;
mod stdin_by_path;
mod stdin_not_read;
mod stdin_read_twice;
mod unexpanded_path;
mod unfinished_work;
mod unknown_payload_field;
mod unknown_variable;
mod unquoted_path;
mod wrong_interpreter;

/// In the order in which they are tried.
pub static RULES: &[&super::Rule] = &[
    &unknown_variable::RULE,
    &exec_form::RULE,
    &unexpanded_path::RULE,
    &unquoted_path::RULE,
    &missing_script::RULE,
    &relative_path::RULE,
    &script_encoding::RULE,
    &not_executable::RULE,
    &bad_shebang::RULE,
    &wrong_interpreter::RULE,
    &bashism::RULE,
    &shell_syntax::RULE,
    &stdin_by_path::RULE,
    &output_by_path::RULE,
    &stdin_read_twice::RULE,
    &stdin_not_read::RULE,
    &unknown_payload_field::RULE,
    &echo_mangles_json::RULE,
    &jq_quoted_output::RULE,
    &lost_exit_code::RULE,
    &errexit_hides_status::RULE,
    &needs_terminal::RULE,
    &env_not_persisted::RULE,
    &unfinished_work::RULE,
    &script_not_committed::RULE,
];
