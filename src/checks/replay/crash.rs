use crate::checks::Example::{Command, Script};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity, abridged};
use crate::host::process::Ending;
use crate::protocol::reading::Decision;
use crate::regex;
use crate::replay::{Purpose, Run, symptom};

pub static RULE: Rule = Rule {
    id: "crash",
    explanation: "A hook that fails on an event that the client really sends.

A failed hook blocks nothing, so a guard that crashes on its blocking branch looks like one with nothing to block. When
the failure happens to have exit code 2, as a shell's syntax error does, it blocks instead. An error that the hook
prints and then ignores counts too, as does one that only quotes, line breaks, CJK or a large file bring out.",
    check: Check::Symptom(check),
    bad: &[
        Script(
            "PreToolUse Bash",
            "guard.py",
            "import json, sys\nif 'drop table' in json.load(sys.stdin)['tool_input']['command']:\n    print(f'No: {comand}', file=sys.stderr)\n    sys.exit(2)",
        ),
        Script(
            "PostToolUse Write|Read",
            "size.js",
            "const call = JSON.parse(require('fs').readFileSync(0, 'utf8'));\nconst size = call.tool_input.content.length;",
        ),
        Script("Stop", "stop.pl", "use No::Such::Module;"),
        Command("PostToolUse Write", "jq -r .tool_input.file_path | xargs wc -c >/dev/null"),
        Script("PostToolUse Write", "log.sh", "payload=$(cat)\npython3 -c 'import sys' \"$payload\""),
        Command("Stop", "kill -9 $$"),
        Script(
            "PreToolUse Edit|Write",
            "guard.py",
            "import json, pathlib, sys\nif pathlib.Path(json.load(sys.stdin)['tool_input']['file_path']).parent.name == 'vendor':\n    sys.stderr.writeln('No')\n    sys.exit(2)",
        ),
        Script(
            "PreToolUse Write",
            "guard.py",
            "import json, sys\ncall = json.load(sys.stdin)['tool_input']\nif call['file_path'].endswith('.rs'):\n    if 'dbg!' in call['content']:\n        sys.exti(2)",
        ),
    ],
    good: &[
        Script(
            "PreToolUse mcp__tracker__close_issue",
            "log.py",
            "import json, sys\nticket = json.load(sys.stdin)['tool_input']['ticket']",
        ),
        Script(
            "PreToolUse Bash",
            "guard.py",
            "import json, sys\nif 'drop table' in json.load(sys.stdin)['tool_input']['command']:\n    print('No dropping', file=sys.stderr)\n    sys.exit(2)",
        ),
        Script(
            "Stop",
            "test.sh",
            "jq -e .stop_hook_active >/dev/null && exit 0\necho 'Tests fail:' >&2\necho 'AssertionError: 1 != 2' >&2\nexit 2",
        ),
        Command("Stop", "python3 -c 'import socket; socket.create_connection((\"127.0.0.1\", 9))'"),
    ],
};

/// The line that shows the failure, and whether the hook went on regardless.
fn failure<'a>(subject: &Subject, run: &'a Run) -> Option<(&'a str, bool)> {
    let stderr = &run.capture.stderr;
    let runtime_error = symptom::runtime_error(stderr);
    let is_awkward = run.probe.purpose == Purpose::Awkward;
    match &run.capture.ending {
        Ending::OutOfTime(_) | Ending::Flooded => None,
        Ending::NotStarted(why) => Some((why, false)),
        // A hook may pass on another program's errors as its reason, so only its own count.
        Ending::Exited(2) => runtime_error.filter(|line| subject.is_own_error(stderr, line)).map(|line| (line, false)),
        Ending::Exited(0) if run.holds_back() => None,
        Ending::Exited(0) => {
            let split_path = || symptom::missing_file(stderr).filter(|line| is_awkward && !line.contains("it's 我的"));
            let is_new = |line: &str| {
                is_awkward && !subject.runs_for(Purpose::Ordinary).any(|other| other.capture.stderr.contains(line))
            };
            runtime_error
                .filter(|line| is_new(line) || subject.is_own_error(stderr, line) || line.starts_with("jq:"))
                .or_else(split_path)
                .map(|line| (line, true))
        }
        // With `onFailure`, or beside a JSON deny, that is a way to block.
        _ if run.holds_back() && runtime_error.is_none() && run.probe.purpose != Purpose::Ordinary => None,
        // A made-up data file lacks the members that the real one has.
        _ if run.probe.purpose != Purpose::Ordinary
            && regex!(r"\.(json|ya?ml|toml|lock)$").is_in(&run.probe.operand)
            && !subject.event.is_guard
            && runtime_error.is_some_and(|line| regex!("^(Key|Attribute|Type|Index)Error").is_in(line)) =>
        {
            None
        }
        // A made-up file or command may well fail a linter or a test.
        _ if runtime_error.is_none()
            && matches!(run.probe.purpose, Purpose::Trigger | Purpose::PatternText)
            && !subject.event.is_guard =>
        {
            None
        }
        _ => Some((runtime_error.or(stderr.trim().lines().last()).unwrap_or_default(), false)),
    }
}

fn check(subject: &Subject) -> Option<Finding> {
    let origin_is_sound = |run: &Run| {
        run.probe.purpose != Purpose::Awkward
            || subject.runs().all(|other| {
                other.probe.purpose == Purpose::Awkward
                    || (!other.failed() && symptom::missing_file(&other.capture.stderr).is_none())
            })
    };
    let (run, (line, went_on)) = subject
        .runs()
        .filter(|run| origin_is_sound(run) || symptom::runtime_error(&run.capture.stderr).is_some())
        .find_map(|run| Some((run, failure(subject, run)?)))?;
    let when = match run.probe.purpose {
        Purpose::Awkward if run.probe.operand.starts_with("large-") => " on a large file".to_owned(),
        Purpose::Awkward => " on input with quotes, spaces, line breaks or CJK".to_owned(),
        _ if subject.runs().all(|other| failure(subject, other).is_some()) => String::new(),
        _ => format!(" on {}", run.probe.describe(subject.event)),
    };
    let is_silent = line.is_empty() && run.capture.stdout.trim().is_empty();
    let (severity, message) = match () {
        _ if run.reading.decision == Decision::Block => {
            (Severity::Error, format!("this hook fails{when}, and that blocks by accident"))
        }
        _ if subject.is_guard() && !went_on => {
            (Severity::Error, format!("this guard fails{when}, and lets the call through"))
        }
        _ if went_on => (Severity::Warning, format!("this hook hits an error{when}, and goes on as if it had worked")),
        // As with a closing `test && command`, the work may be done and only the exit code wrong.
        _ if is_silent && run.capture.exit_code() == Some(1) => {
            (Severity::Warning, format!("this hook exits 1{when}, which the user sees as a hook error"))
        }
        _ if run.probe.purpose == Purpose::Awkward || symptom::runtime_error(&run.capture.stderr).is_none() => {
            (Severity::Warning, format!("this hook fails{when}"))
        }
        _ => (Severity::Error, format!("this hook fails{when}")),
    };
    let advice = if is_silent {
        "end it with `exit 0` when it has nothing to report"
    } else {
        "repair it; `hookkit fire` shows the whole output"
    };
    let finding = subject.finding(severity, run, message).advice(advice);
    Some(if line.is_empty() {
        finding
    } else {
        finding.label(abridged(&crate::secrets::mask(without_place(line)), 80))
    })
}

/// A shell's message without the file and line, which the finding shows anyway.
fn without_place(line: &str) -> &str {
    regex!(r"^.*?: (?:line )?\d+: (.*)").find(line).map_or(line, |found| found.capture())
}
