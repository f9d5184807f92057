use crate::checks::Example::Script;
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity};
use crate::protocol::reading::Decision;
use crate::replay::Purpose;

pub static RULE: Rule = Rule {
    id: "stop-loop",
    explanation: "A `Stop` hook that refuses again after it has refused once.

The client sets `stop_hook_active` on the second try. It overrides the ninth refusal in a row, but any tool call resets
that count, so a condition that Claude cannot meet costs turn after turn. On `Stop`, `additionalContext` refuses too.",
    check: Check::Symptom(check),
    bad: &[
        Script("Stop", "stop.sh", "echo 'Summarise your changes' >&2\nexit 2"),
        Script(
            "SubagentStop",
            "stop.js",
            "console.log(JSON.stringify({ hookSpecificOutput: { hookEventName: 'SubagentStop', additionalContext: 'Well done' } }));",
        ),
    ],
    good: &[
        Script(
            "Stop",
            "stop.sh",
            "jq -e .stop_hook_active >/dev/null && exit 0\necho 'Summarise your changes' >&2\nexit 2",
        ),
        Script(
            "Stop",
            "stop.sh",
            "count=\"$CLAUDE_PROJECT_DIR/.tries\"\necho >> \"$count\"\n[ \"$(wc -l < \"$count\")\" -gt 3 ] || { echo 'Try again' >&2; exit 2; }",
        ),
    ],
};

fn check(subject: &Subject) -> Option<Finding> {
    let run = subject.runs_for(Purpose::StopAgain).last().filter(|run| run.reading.decision == Decision::Block)?;
    // A hook that looks at the project can be satisfied, if Claude is able to do what it asks.
    let (severity, message) = match subject.looks_around() {
        true => (Severity::Warning, "this hook keeps Claude working for as long as its condition fails"),
        false => (Severity::Error, "this hook never lets Claude stop, so every answer costs eight more turns"),
    };
    Some(subject.finding(severity, run, message).advice("exit 0 when `stop_hook_active` is true"))
}
