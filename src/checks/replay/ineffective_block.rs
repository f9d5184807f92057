use super::exit_1_does_not_block::sounds_like_refusal;
use crate::checks::Example::{Command, Script};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity};
use crate::json::edit::Edit;
use crate::protocol::event::OnBlock;
use crate::protocol::output::Output;
use crate::protocol::reading::{Decision, Override};
use crate::replay::{Purpose, Run};

pub static RULE: Rule = Rule {
    id: "ineffective-block",
    explanation: "A hook that refuses in a way which does not work on its event.

- `PostToolUse` comes after the tool has run, and events such as `SessionStart` cannot be blocked.
- On `PreToolUse`, `\"continue\": false` ends the turn only after the tool has run.
- `PermissionRequest` ignores exit code 2 and a top-level `decision`.
- On `Stop`, exit code 2 with \"no such file\" on stderr and nothing on stdout is taken for a missing script.",
    check: Check::Symptom(check),
    bad: &[
        Script(
            "PostToolUse Bash",
            "guard.sh",
            "if grep -q 'npm publish'; then echo 'Publishing is not allowed' >&2; exit 2; fi",
        ),
        Script("PreToolUse Bash", "guard.sh", "if grep -q 'npm publish'; then echo '{\"continue\": false}'; fi"),
        Script(
            "PermissionRequest Bash",
            "guard.sh",
            "if grep -q 'npm publish'; then echo '{\"decision\": \"block\"}'; fi",
        ),
        Script(
            "Stop",
            "stop.sh",
            "jq -e .stop_hook_active >/dev/null || cat \"$CLAUDE_PROJECT_DIR/PLAN.md\" >&2 || exit 2",
        ),
        Command("SessionStart", "echo 'Log in first' >&2; exit 2"),
    ],
    good: &[
        Script(
            "PreToolUse Bash",
            "guard.sh",
            "if grep -q 'npm publish'; then echo 'Publishing is not allowed' >&2; exit 2; fi",
        ),
        Script(
            "PostToolUse Bash",
            "note.sh",
            "if grep -q 'npm publish'; then echo 'Now tag the release' >&2; exit 2; fi",
        ),
    ],
};

fn check(subject: &Subject) -> Option<Finding> {
    subject.runs().filter(|_| !subject.hook.handler().is_async).find_map(|run| judge(subject, run))
}

fn judge(subject: &Subject, run: &Run) -> Option<Finding> {
    let (event, reading) = (subject.event, &run.reading);
    let top_level = |field: &str| if let Output::Valid(answer) = &reading.output { answer.get(field) } else { None };
    let error = |message: &str| subject.finding(Severity::Error, run, message);
    match event.on_block {
        _ if reading.overridden == Some(Override::TakenForMissingScript) => {
            let finding = error("this hook's refusal is ignored")
                .label("its stderr mentions a missing file, so the client takes the script itself for missing");
            Some(finding.advice("keep that wording out of stderr, or answer \"decision\": \"block\""))
        }
        OnBlock::Refuses if reading.decision == Decision::Stop && !reading.objected && event.is_guard => {
            let finding = subject
                .finding_at("continue", Severity::Error, run, "the tool still runs before the turn ends")
                .label("this is no refusal");
            Some(finding.advice("also answer \"permissionDecision\": \"deny\" inside hookSpecificOutput"))
        }
        OnBlock::AnswersPrompt
            if reading.decision == Decision::None && (reading.objected || top_level("decision").is_some()) =>
        {
            let finding = error("this answer has no effect, and the user is asked as usual")
                .label("PermissionRequest reads only `decision.behavior`");
            Some(finding.advice("print {\"hookSpecificOutput\": {\"hookEventName\": \"PermissionRequest\", \"decision\": {\"behavior\": \"deny\"}}}"))
        }
        OnBlock::Nothing if reading.objected && reading.overridden.is_none() => {
            let finding = subject.finding(
                Severity::Warning,
                run,
                format!("{event} cannot be blocked, and Claude never reads this reason"),
            );
            Some(finding.advice(if event.reads_plain_text {
                "print it to stdout and exit 0"
            } else {
                "use `systemMessage` to tell the user"
            }))
        }
        OnBlock::Feedback
            if reading.objected
                && run.probe.purpose == Purpose::Trigger
                && event.is("PostToolUse")
                && is_meant_to_prevent(subject, run) =>
        {
            let hook = subject.hook;
            let finding = Finding::warning(
                hook.file.key_location(hook.registration.event_at()),
                "this guard speaks only after the tool has run",
            )
            .evidence(run.describe());
            let is_alone = subject
                .workspace
                .hooks
                .iter()
                .filter(|other| std::sync::Arc::ptr_eq(&other.file, &hook.file) && other.event() == event)
                .count()
                == 1;
            let rename =
                hook.file.edit(Edit::RenameKey(hook.registration.event_at().to_buf(), "PreToolUse".to_owned()));
            let can_rename = is_alone
                && hook.document().value["hooks"].get("PreToolUse").is_none()
                && !subject.analysis.mentions("PostToolUse");
            Some(finding.advice("register it on PreToolUse").fix(rename.filter(|_| can_rename)))
        }
        _ => None,
    }
}

/// It judges the call and not its result, and words that as a ban.
fn is_meant_to_prevent(subject: &Subject, run: &Run) -> bool {
    let is_about_content = run.payload.file().is_some() && run.probe.operand == crate::protocol::payload::SAMPLE_FILE;
    !is_about_content
        && !subject.analysis.mentions("tool_response")
        && !subject.looks_around()
        && sounds_like_refusal(&run.reading.reason)
}
