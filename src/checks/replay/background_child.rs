use crate::checks::Example::Command;
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity};
use crate::protocol::reading::{Decision, Override};

pub static RULE: Rule = Rule {
    id: "background-child",
    explanation: "A background process that keeps the hook's output open, so that its answer is not trusted.

On `PreToolUse` the client then refuses an approval or context and blocks the call. On most other events it drops the
answer. Redirecting the child's stdout alone is not enough.",
    check: Check::Symptom(check),
    bad: &[Command(
        "PostToolUse Edit",
        r#"sleep 5 >/dev/null & echo '{"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": "Indexing"}}'"#,
    )],
    good: &[
        Command(
            "PostToolUse Edit",
            r#"sleep 5 >/dev/null 2>&1 & echo '{"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": "Indexing"}}'"#,
        ),
        Command("SessionEnd", "sleep 5 &"),
    ],
};

fn check(subject: &Subject) -> Option<Finding> {
    let run = subject.runs().find(|run| run.reading.overridden == Some(Override::StreamsHeld))?;
    let message = if run.reading.decision == Decision::Block {
        "the client refuses this hook's answer, and blocks"
    } else {
        "the client drops this hook's answer"
    };
    let finding = subject
        .finding(Severity::Error, run, message)
        .label("a background process keeps its output open")
        .advice("start that process with `>/dev/null 2>&1 &`");
    let before_ampersand = |(code, command): &(&crate::workspace::code::Code, &crate::shell::Command)| {
        command.place.background && code.text()[command.span.end..].trim_start().starts_with('&')
    };
    let Some((code, command)) = subject.analysis.commands().find(before_ampersand) else { return Some(finding) };
    let silence =
        if command.redirects.iter().any(|it| it.replaces_stdout()) { " 2>/dev/null" } else { " >/dev/null 2>&1" };
    Some(Finding {
        location: code.location(command.span.clone()),
        ..finding.safe_fix(code.edit(command.span.end..command.span.end, silence))
    })
}
