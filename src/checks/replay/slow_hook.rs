use std::time::Duration;

use crate::checks::Example::{Command, Handler};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity};
use crate::replay::Purpose;

pub static RULE: Rule = Rule {
    id: "slow-hook",
    explanation: "A hook that makes every tool call or prompt wait.

From two seconds it is a warning, when even reads, every shell command or every prompt have to wait. From one second,
or after edits alone, it is a hint. Narrow the matcher, move the work to `Stop`, or set `\"async\": true`.",
    check: Check::Symptom(check),
    bad: &[Command("PostToolUse", "sleep 2.1")],
    good: &[Handler("PostToolUse", r#"{"type": "command", "command": "sleep 2.1", "async": true}"#)],
};

fn check(subject: &Subject) -> Option<Finding> {
    let (event, handler) = (subject.event, subject.hook.handler());
    let is_frequent =
        ["PreToolUse", "PostToolUse", "PostToolBatch", "UserPromptSubmit"].iter().any(|name| event.is(name));
    // The quickest, since a first run may also be filling a cache.
    let run = subject
        .runs_for(Purpose::Ordinary)
        .min_by_key(|run| run.capture.elapsed)
        .filter(|_| is_frequent && !handler.is_async)?;
    let is_on_everything = !event.is_about_a_tool()
        || ["Read", "Bash"].iter().any(|tool| subject.hook.registration.matcher.matches(event, tool));
    // A recipe's time is its interpreter's start, which the user chose and which swings with the machine's load.
    let is_own_doing = is_on_everything && !subject.is_recipe();
    let severity = match run.capture.elapsed {
        elapsed if elapsed >= Duration::from_secs(2) && is_own_doing => Severity::Warning,
        elapsed if elapsed >= Duration::from_secs(1) => Severity::Info,
        _ => return None,
    };
    let what = if event.is("UserPromptSubmit") { "prompt" } else { "matching call" };
    let finding = subject.finding(
        severity,
        run,
        format!("every {what} waits {:.1} s for this hook", run.capture.elapsed.as_secs_f64()),
    );
    Some(finding.advice(match subject.is_recipe() {
        true => "the native runtime starts faster",
        false => "narrow the matcher, move the work to Stop, or make it async",
    }))
}
