use super::edits::replace_only;
use crate::checks::Example::{Command, Script};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity};
use crate::json::shape::Shape;
use crate::protocol::output::Output;

pub static RULE: Rule = Rule {
    id: "output-schema",
    explanation: "A JSON answer with a value that the client does not accept.

One bad field costs the whole answer, even a correct deny beside it. `null` is never accepted, so leave the field out.
A top-level `decision` is `block` or `approve`. `permissionDecision` is `allow`, `deny`, `ask` or `defer`.",
    check: Check::Symptom(check),
    bad: &[
        Script(
            "PreToolUse Bash",
            "guard.sh",
            "grep -q 'rm -rf' || exit 0\necho '{\"decision\": \"deny\", \"reason\": \"Not that\"}'",
        ),
        Script("Stop", "stop.py", "import json\nprint(json.dumps({'systemMessage': None}))"),
        Command(
            "PermissionRequest Read",
            r#"echo '{"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": "allow"}}'"#,
        ),
    ],
    good: &[Script(
        "PreToolUse Bash",
        "guard.sh",
        "grep -q 'rm -rf' || exit 0\necho '{\"decision\": \"block\", \"reason\": \"Not that\"}'",
    )],
};

/// Words with the same meaning, of which each field accepts one.
const SYNONYMS: &[&[&str]] =
    &[&["deny", "block", "reject", "denied", "blocked", "refuse"], &["ask", "confirm", "prompt"]];

fn check(subject: &Subject) -> Option<Finding> {
    subject.runs().find_map(|run| {
        let Output::Invalid(_, mismatch) = &run.reading.output else { return None };
        let written = mismatch.found.as_ref().and_then(|found| found.as_str());
        let place = written
            .filter(|text| subject.find(text).is_some())
            .map(str::to_owned)
            .or(mismatch.key())
            .unwrap_or_default();
        let finding = subject
            .finding_at(&place, Severity::Error, run, "the client drops this hook's whole answer")
            .label(mismatch.to_string());
        let meant = match (mismatch.expected, written.map(str::to_lowercase)) {
            (Shape::OneOf(choices), Some(word)) => {
                let alike = SYNONYMS.iter().find(|words| words.contains(&word.as_str()));
                choices.iter().find(|choice| alike.is_some_and(|words| words.contains(choice)))
            }
            _ => None,
        };
        Some(match meant.zip(written) {
            Some((meant, written)) => {
                finding.advice(format!("write \"{meant}\"")).fix(replace_only(subject, written, meant))
            }
            None if subject.event.is("PermissionRequest") => {
                finding.advice("answer \"decision\": {\"behavior\": \"allow\"} or \"deny\" inside hookSpecificOutput")
            }
            None => finding.advice("correct that field, or leave it out; no answer means no objection"),
        })
    })
}
