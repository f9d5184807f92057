use super::edits::move_groups;
use crate::checks::Example::{Command, Settings};
use crate::checks::{Check, Rule};
use crate::diagnostic::{Finding, near_miss};
use crate::protocol::CLIENT_VERSION;
use crate::protocol::event::Event;
use crate::protocol::registration::{Defect, DefectKind};
use crate::regex;
use crate::workspace::HookFile;

pub static RULE: Rule = Rule {
    id: "unknown-event",
    explanation: "A key under `hooks` that is no event.

The client ignores it, and letter case counts. A near miss of a real event is an error. Any other name is only a
warning, because it may belong to a client that is newer than hookkit.",
    check: Check::File(check),
    bad: &[
        Command("preToolUse Bash", "true"),
        Command("session_start", "true"),
        Command("AfterWrite Write", "true"),
        Command("SomethingNew", "true"),
        Settings(r#"{"hooks": {"disableAllHooks": true}}"#),
    ],
    good: &[
        Command("PreToolUse Bash", "true"),
        Settings(r#"{"hooks": {"_comment": "none yet", "description": "text"}}"#),
    ],
};

/// What a name from another tool, or a guessed one, most likely stands for.
fn by_meaning(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase().replace(['_', '-'], "");
    let guesses = [
        (regex!("^(pre|before)(tool|edit|write|bash|shell|command|file|mcp)"), "PreToolUse"),
        (regex!("^(post|after|on)(tool|edit|write|bash|shell|command|file|mcp|save)"), "PostToolUse"),
        (regex!("prompt"), "UserPromptSubmit"),
        (regex!("^(on)?(start|startup|init)$"), "SessionStart"),
        (regex!("^(on)?(end|exit|sessionstop)$"), "SessionEnd"),
        (regex!("^(on|after|post|agent)(stop|response|finish|complete)"), "Stop"),
    ];
    guesses.into_iter().find(|(pattern, _)| pattern.is_in(&name)).map(|(_, event)| event)
}

fn check(file: &HookFile) -> Vec<Finding> {
    let finding = |defect: &Defect| {
        let name = defect.at.last()?.decoded().into_owned();
        let value = file.content.as_ref().ok()?.get(&defect.at)?;
        let location = file.key_location(&defect.at);
        let holds_hooks = value.as_array().is_some_and(|groups| groups.iter().any(|it| it.is_object()))
            || value.get("command").is_some();
        let holds_events =
            value.as_object().is_some_and(|members| members.keys().any(|key| Event::named(key).is_some()));
        let message = format!("these hooks never run, because there is no event `{name}`");
        Some(match near_miss(&name, Event::names()) {
            _ if name == "disableAllHooks" => {
                Finding::warning(location, "this setting does nothing here").advice("move it to the top level")
            }
            _ if name == "hooks" && holds_events => {
                let event = value.as_object()?.keys().find(|key| Event::named(key).is_some())?;
                let finding = Finding::error(location, "these hooks never run, because `hooks` is nested in itself")
                    .advice("remove the inner `hooks`");
                finding.safe_fix(move_groups(file, &defect.at.with_trailing_token(event), event))
            }
            // Put aside on purpose.
            _ if !name.starts_with(char::is_alphabetic) => return None,
            Some(event) => Finding::error(location, message)
                .advice(format!("write `{event}`"))
                .safe_fix(move_groups(file, &defect.at, event)),
            None if !holds_hooks => return None,
            None => {
                let meant = by_meaning(&name);
                let finding = Finding::warning(location, format!("{message} in Claude Code {CLIENT_VERSION}"));
                let advice = meant
                    .map_or("use an event that your client has".to_owned(), |event| format!("you may mean `{event}`"));
                finding.advice(advice).fix(meant.into_iter().flat_map(|event| move_groups(file, &defect.at, event)))
            }
        })
    };
    file.loaded
        .defects
        .iter()
        .filter(|defect| matches!(defect.kind, DefectKind::UnknownEvent))
        .filter_map(finding)
        .collect()
}
