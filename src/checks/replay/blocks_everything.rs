use crate::checks::Example::{Command, Script};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity};
use crate::protocol::reading::Decision;
use crate::replay::{Purpose, Run};

pub static RULE: Rule = Rule {
    id: "blocks-everything",
    explanation: "A guard that blocks ordinary work too.

It tests its input, and yet refuses every everyday call of a tool. The usual causes are a pattern with an empty
alternative and a condition that is always true. A hook that bans a tool outright is not reported, and one whose answer
may depend on the state of the project, such as the branch, only gets a hint.",
    check: Check::Symptom(check),
    bad: &[
        Script(
            "PreToolUse Bash",
            "guard.py",
            "import json, sys\ncommand = json.load(sys.stdin)['tool_input']['command']\nif 'sudo' or 'doas' in command:\n    print('No root', file=sys.stderr)\n    sys.exit(2)",
        ),
        Command("UserPromptSubmit", "jq -r .prompt | grep -q password; echo 'That holds a password' >&2; exit 2"),
    ],
    good: &[
        Script(
            "PreToolUse Bash",
            "guard.py",
            "import json, sys\ncommand = json.load(sys.stdin)['tool_input']['command']\nif 'sudo' in command or 'doas' in command:\n    print('No root', file=sys.stderr)\n    sys.exit(2)",
        ),
        Command("PreToolUse WebSearch", "echo 'Use the local docs' >&2; exit 2"),
    ],
};

fn check(subject: &Subject) -> Option<Finding> {
    let ordinary: Vec<&Run> = subject.runs_for(Purpose::Ordinary).collect();
    let is_blocked_throughout = |run: &&&Run| {
        let of_subject = || subject.runs().filter(|other| other.probe.subject == run.probe.subject);
        of_subject().filter(|other| other.probe.purpose == Purpose::Ordinary).count() >= 2
            && of_subject()
                .filter(|it| it.probe.purpose == Purpose::Ordinary)
                .all(|it| it.reading.decision == Decision::Block)
    };
    let run = ordinary.iter().find(is_blocked_throughout).filter(|run| run.probe.subject != "NotebookEdit")?;
    let is_for_every_tool = ordinary.iter().any(|other| other.probe.subject != run.probe.subject)
        && subject.hook.registration.matcher.text.len() <= 2;
    let severity = match () {
        _ if !subject.analysis.reads_stdin() && subject.event.is_about_a_tool() && !is_for_every_tool => return None,
        _ if subject.looks_around() => Severity::Info,
        _ => Severity::Error,
    };
    let what = if run.probe.subject.is_empty() { "prompt".to_owned() } else { format!("{} call", run.probe.subject) };
    Some(
        subject
            .finding(severity, run, format!("this hook blocks every {what} that it was sent"))
            .advice("look for a test that is always true"),
    )
}
