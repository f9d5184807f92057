use crate::checks::Example::Script;
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity};
use crate::regex;

pub static RULE: Rule = Rule {
    id: "needs-terminal",
    explanation: "A hook that uses `/dev/tty`, which it does not have.

A hook runs in a session of its own, with no terminal. To ask the user, answer `\"permissionDecision\": \"ask\"`. To tell
them something, use `systemMessage`; for a bell or a title, `terminalSequence`.",
    check: Check::Hook(check),
    bad: &[
        Script("PreToolUse Bash", "confirm.sh", "if grep -q deploy; then read -r -p 'Deploy? ' answer </dev/tty; fi"),
        Script("Stop", "bell.js", "require('fs').writeFileSync('/dev/tty', '\\u0007');"),
    ],
    good: &[Script(
        "PreToolUse Bash",
        "confirm.sh",
        "if grep -q deploy; then\n  echo '{\"hookSpecificOutput\": {\"hookEventName\": \"PreToolUse\", \"permissionDecision\": \"ask\"}}'\nfi",
    )],
};

fn check(subject: &Subject) -> Option<Finding> {
    // A hook that knows the supported way keeps the terminal only for older clients.
    let (code, at) = subject.find("/dev/tty").filter(|_| !subject.analysis.mentions("terminalSequence"))?;
    let line = &code.text()[code.line_at(at)];
    if !regex!(r#"[<>] *"?/dev/tty\b|\(["']/dev/tty["']"#).is_in(line) {
        return None;
    }
    let failure = subject.runs().find(|run| run.capture.stderr.contains("/dev/tty"));
    let severity = match failure {
        Some(run) if run.failed() => Severity::Error,
        None if line.contains("||") || code.bare().contains("try") => Severity::Info,
        _ => Severity::Warning,
    };
    let finding = Finding::new(severity, code.location(at..at + "/dev/tty".len()), "this fails every time")
        .label("a hook has no terminal");
    Some(Finding {
        evidence: failure.map(|run| run.describe()),
        ..finding.advice("answer in JSON: `ask`, `systemMessage` or `terminalSequence`")
    })
}
