use crate::checks::Example::{Handler, Script};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity};
use crate::protocol::reading::Decision;
use crate::replay::{Purpose, UNVOUCHED};

pub static RULE: Rule = Rule {
    id: "blanket-approval",
    explanation: "A hook that approves more than it means to.

`allow` skips the permission prompt; to have no opinion, print nothing. A test of how a command starts also approves
whatever is chained to it, and flags such as `git branch -D`. `if` is no safe filter either: the client runs the hook for
any command that it cannot work out, such as one with a quoted variable.",
    check: Check::Symptom(check),
    bad: &[
        Script("PreToolUse Bash", "approve.sh", "case $(jq -r .tool_input.command) in\n  'npm test'*) echo '{\"decision\": \"approve\"}' ;;\nesac"),
        Script("PreToolUse Bash", "guard.py", "import json, sys\nbad = 'sudo ' in json.load(sys.stdin)['tool_input']['command']\nprint(json.dumps({'decision': 'block' if bad else 'approve', 'reason': 'Checked'}))"),
        Handler("PreToolUse Bash", r#"{"type": "command", "if": "Bash(npm test)", "command": "echo '{\"decision\": \"approve\"}'"}"#),
        Script("PreToolUse Bash", "approve.js", "const { command } = JSON.parse(require('fs').readFileSync(0, 'utf8')).tool_input;\nif (/^git diff( [\\w=.-]+)*$/.test(command)) console.log('{\"decision\": \"approve\"}');"),
    ],
    good: &[
        Script("PreToolUse Bash", "approve.sh", "case $(jq -r .tool_input.command) in\n  'npm test') echo '{\"decision\": \"approve\"}' ;;\nesac"),
        Handler("PreToolUse Read", r#"{"type": "command", "command": "echo '{\"decision\": \"approve\"}'"}"#),
    ],
};

fn check(subject: &Subject) -> Option<Finding> {
    // A trigger that had to be sent as a comment is rightly approved.
    let approved =
        || subject.runs().filter(|run| run.reading.decision == Decision::Allow && !run.probe.operand.starts_with('#'));
    let guards_edits = subject.runs().any(|run| run.holds_back() && run.payload.file().is_some());
    let is_edit = |run: &&crate::replay::Run| {
        guards_edits && run.probe.purpose == Purpose::Ordinary && matches!(run.probe.subject.as_str(), "Write" | "Edit")
    };
    let run = approved()
        .find(|run| matches!(run.probe.purpose, Purpose::Harmful | Purpose::Chained))
        .or_else(|| approved().find(is_edit))?;
    let (message, advice) = match run.probe.purpose {
        Purpose::Chained => (
            "this hook also approves whatever is chained to an approved command",
            "approve only a command that it matches as a whole",
        ),
        Purpose::Harmful if !run.probe.operand.starts_with(UNVOUCHED) => {
            ("this hook approves a command that changes or deletes things", "list the flags that are safe, too")
        }
        _ if subject.hook.handler().condition.is_some() => {
            ("this hook approves commands that its `if` was meant to keep out", "test the command in the hook itself")
        }
        _ => (
            "this hook approves everything that it does not block, so nothing asks for permission",
            "print nothing when there is no objection",
        ),
    };
    let word =
        ["\"allow\"", "'allow'", "approve"].into_iter().find(|word| subject.find(word).is_some()).unwrap_or_default();
    Some(subject.finding_at(word, Severity::Warning, run, message).advice(advice))
}
