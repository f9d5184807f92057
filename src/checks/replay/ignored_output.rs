use serde_json::Value;

use super::edits::replace_only;
use crate::checks::Example::{Command, Script};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity, near_miss};
use crate::protocol::event::{EVENTS, Event};
use crate::protocol::output::{EVENT_NAME, FIELDS, Output, SPECIFIC};

pub static RULE: Rule = Rule {
    id: "ignored-output",
    explanation: "A field of the JSON answer that the client silently ignores.

`permissionDecision`, `additionalContext` and `updatedInput` count only inside `hookSpecificOutput`, and only on events
that have them. `decision` and `systemMessage` count only at the top. Names are in camel case.",
    check: Check::Symptom(check),
    bad: &[
        Command("UserPromptSubmit", r#"echo '{"additionalContext": "Use pnpm"}'"#),
        Command(
            "SessionStart",
            r#"jq -n '{hookSpecificOutput: {hookEventName: "SessionStart", additional_context: "Use pnpm"}}'"#,
        ),
        Script(
            "PreToolUse Bash",
            "guard.sh",
            "grep -q 'rm -rf' || exit 0\necho '{\"block\": true, \"message\": \"Not that\"}'",
        ),
        Command("Stop", r#"echo '{"hookSpecificOutput": {"hookEventName": "Stop", "decision": "block"}}'"#),
        Command(
            "PostToolUse Edit",
            r#"echo '{"hookSpecificOutput": {"hookEventName": "PostToolUse", "permissionDecision": "deny"}}'"#,
        ),
    ],
    good: &[
        Command(
            "UserPromptSubmit",
            r#"echo '{"hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": "Use pnpm"}}'"#,
        ),
        Command(
            "SessionStart",
            r#"jq -n '{additional_context: "For other agents", hookSpecificOutput: {hookEventName: "SessionStart", additionalContext: "Use pnpm"}}'"#,
        ),
        Command("Stop", r#"echo '{"continue": true, "status": "ok"}'"#),
    ],
};

/// Names that are guessed for a field.
const GUESSES: &[(&str, &[&str])] = &[
    ("updatedInput", &["modifiedInput", "newInput", "updatedToolInput", "modifiedToolInput", "toolInput"]),
    ("additionalContext", &["context", "addContext", "extraContext", "contextInjection", "feedback"]),
    ("permissionDecision", &["permission"]),
];

fn check(subject: &Subject) -> Option<Finding> {
    subject.runs().find_map(|run| {
        let Output::Valid(answer) = &run.reading.output else { return None };
        let members = |value: &Value, is_inner: bool| -> Vec<(String, Value, bool)> {
            value.as_object().into_iter().flatten().map(|(key, value)| (key.clone(), value.clone(), is_inner)).collect()
        };
        let all = [members(answer, false), members(&answer[SPECIFIC], true)].concat();
        all.iter().find_map(|(key, value, is_inner)| {
            // A lost approval only brings the usual prompt, which is the whole point of a PermissionRequest hook.
            let is_assent = matches!(value.as_str(), Some("allow" | "approve" | "continue"))
                && !subject.event.is("PermissionRequest");
            let is_empty = value.is_null() || *value == "" || is_assent;
            let (cause, advice, renamed) = judge(subject.event, answer, key, value, *is_inner).filter(|_| !is_empty)?;
            // It also got its point across in a way that works.
            if run.holds_back() && !key.to_lowercase().contains("reason") {
                return None;
            }
            let finding = subject
                .finding_at(key, Severity::Error, run, format!("the client ignores `{key}` in this hook's answer"))
                .label(cause)
                .advice(advice);
            Some(finding.fix(renamed.into_iter().flat_map(|name| replace_only(subject, key, name))))
        })
    })
}

/// The cause, the advice, and the name to use when only the name is wrong.
fn judge(
    event: &Event,
    answer: &Value,
    key: &str,
    value: &Value,
    is_inner: bool,
) -> Option<(String, String, Option<&'static str>)> {
    let top_names = || FIELDS.iter().map(|field| field.name);
    let inner_names = || {
        EVENTS
            .iter()
            .flat_map(|event| event.output)
            .map(|field| field.name)
            .filter(|name| name.len() > "content".len() && *name != "decision")
    };
    if if is_inner { key == EVENT_NAME || event.has_output(key) } else { top_names().any(|name| name == key) } {
        let is_lost_context = key == "additionalContext" && !event.delivers_context;
        return is_lost_context.then(|| {
            (
                format!("on {event} it never reaches Claude"),
                "give the context on SessionStart or UserPromptSubmit".to_owned(),
                None,
            )
        });
    }
    let guessed = GUESSES
        .iter()
        .find(|(_, guesses)| {
            near_miss(key, guesses.iter().copied()).is_some_and(|guess| guess.len().abs_diff(key.len()) <= 2)
        })
        .map(|(real, _)| *real);
    let meant = near_miss(key, top_names().chain(inner_names())).or(guessed);
    let is_refusal = matches!(value.as_str(), Some("deny" | "block" | "reject"))
        || matches!(
            (key, value.as_bool()),
            ("block" | "blocked" | "deny", Some(true)) | ("allow" | "allowed" | "ok" | "approve", Some(false))
        );
    let Some(meant) = meant else {
        let advice = if event.has_output("permissionDecision") {
            "answer \"permissionDecision\": \"deny\" inside hookSpecificOutput, or exit 2"
        } else {
            "answer \"decision\": \"block\", or exit 2"
        };
        return is_refusal.then(|| ("there is no such field".to_owned(), advice.to_owned(), None));
    };
    let belongs_inside = !top_names().any(|name| name == meant);
    let right_place = if belongs_inside { &answer[SPECIFIC] } else { answer };
    let is_given_rightly = right_place.get(meant).is_some() && (meant != key || belongs_inside != is_inner);
    match () {
        _ if is_given_rightly || (meant == "continue" && *value == true) || meant == "suppressOutput" => None,
        _ if belongs_inside && !event.has_output(meant) => Some((
            format!("{event} has no such field"),
            format!("see what {event} accepts, or register the hook on another event"),
            None,
        )),
        _ if belongs_inside == is_inner => {
            Some(("there is no such field".to_owned(), format!("write `{meant}`"), Some(meant)))
        }
        _ if belongs_inside => Some((
            "it counts only inside hookSpecificOutput".to_owned(),
            format!("write {{\"{SPECIFIC}\": {{\"{EVENT_NAME}\": \"{event}\", \"{meant}\": ...}}}}"),
            None,
        )),
        _ => Some(("it counts only at the top level".to_owned(), "move it out of hookSpecificOutput".to_owned(), None)),
    }
}
