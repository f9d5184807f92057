use crate::checks::Example::Command;
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity};
use crate::protocol::outcome::missing_input_field;

pub static RULE: Rule = Rule {
    id: "broken-rewrite",
    explanation: "An `updatedInput` that leaves out a field which the tool needs.

It replaces the whole input instead of being merged into it, so the client refuses the call.",
    check: Check::Symptom(check),
    bad: &[Command(
        "PreToolUse Edit",
        r#"jq '{hookSpecificOutput: {hookEventName: "PreToolUse", updatedInput: {replace_all: true}}}'"#,
    )],
    good: &[Command(
        "PreToolUse Edit",
        r#"jq '{hookSpecificOutput: {hookEventName: "PreToolUse", updatedInput: (.tool_input + {replace_all: true})}}'"#,
    )],
};

fn check(subject: &Subject) -> Option<Finding> {
    subject.runs().find_map(|run| {
        let missing = missing_input_field(&run.payload, run.reading.updated_input.as_ref()?)?;
        let finding = subject.finding_at(
            "updatedInput",
            Severity::Error,
            run,
            "the client refuses the call that this hook rewrites",
        );
        Some(
            finding
                .label(format!("this replaces the whole input, and lacks `{missing}`"))
                .advice("start from a copy of `tool_input`"),
        )
    })
}
