use serde_json::{Value, json};

use super::edits::{coerced, consequence};
use crate::checks::Example::{Command, Handler, Settings};
use crate::checks::{Check, Rule};
use crate::diagnostic::Finding;
use crate::json::edit::Edit;
use crate::json::shape::{Mismatch, Shape};
use crate::protocol::registration::{Defect, DefectKind};
use crate::workspace::HookFile;

pub static RULE: Rule = Rule {
    id: "invalid-entry",
    explanation: "A malformed event, group or handler under `hooks`.

An event holds a list of groups. A group has an optional `matcher` and a list `hooks`. A handler needs a `type`.
Under `PreToolUse`, `PermissionRequest` or `PreSkillShellCommand`, one such slip makes the client ignore the whole
file. Under other events it drops the entry.",
    check: Check::File(check),
    bad: &[
        Handler("PreToolUse Bash", r#"{"command": "true"}"#),
        Handler("Stop", r#"{"type": "script", "command": "true", "timeout": "5", "async": "false"}"#),
        Handler("Stop", r#"{"type": "command", "command": ["sleep", "0"], "timeout": -1}"#),
        Settings(r#"{"hooks": {"Stop": {"type": "command", "command": "true"}}}"#),
        Settings(
            r#"{"hooks": {"PreToolUse": [{"matcher": ["Edit", "Write"], "hooks": ["true"]}, {"matcher": "Read", "command": "true"}]}}"#,
        ),
        Settings(r#"{"hooks": [{"event": "Stop", "command": "true"}]}"#),
        Settings("[]"),
    ],
    good: &[
        Command("PreToolUse Bash", "true"),
        Settings(r#"{"hooks": {"Stop": null, "PreToolUse": [{"hooks": []}]}}"#),
    ],
};

fn check(file: &HookFile) -> Vec<Finding> {
    let finding = |defect: &Defect| {
        let DefectKind::Entry(mismatch) = &defect.kind else { return None };
        let parent = file.content.as_ref().ok()?.get(mismatch.at.parent().unwrap_or(&mismatch.at))?;
        let (advice, edits, is_safe) =
            repair(mismatch, parent).unwrap_or(("correct it, or remove the entry", Vec::new(), false));
        let finding =
            Finding::error(file.location(&mismatch.at), consequence(file, defect.loss)).label(mismatch.to_string());
        Some(finding.advice(advice).fix_safe_if(is_safe, edits.into_iter().filter_map(|edit| file.edit(edit))))
    };
    file.loaded.defects.iter().filter_map(finding).collect()
}

/// The advice, the edits, and whether the author's intent is beyond doubt.
fn repair(mismatch: &Mismatch, parent: &Value) -> Option<(&'static str, Vec<Edit>, bool)> {
    let at = mismatch.at.clone();
    let replace = |advice, value: Value, is_safe| Some((advice, vec![Edit::Replace(at.clone(), value)], is_safe));
    let key = mismatch.key().unwrap_or_default();
    let Some(found) = &mismatch.found else { return supply(&key, mismatch, parent) };
    match (key.as_str(), found) {
        (_, Value::Null) if !key.is_empty() => Some(("remove it", vec![Edit::Remove(at)], true)),
        ("matcher", _) => {
            replace("write the names as one string, joined by |", names_in(found)?.into(), found.is_array())
        }
        ("command", Value::Array(words)) if parent.get("args").is_none() && words.iter().all(Value::is_string) => {
            let args = Edit::Add(at.parent()?.with_trailing_token("args"), words.get(1..)?.into());
            Some((
                "name the program in `command`, and put the rest in `args`",
                vec![Edit::Replace(at, words[0].clone()), args],
                true,
            ))
        }
        ("url", Value::String(url)) if url.starts_with("127.") || url.starts_with("localhost") => {
            replace("start it with http://", format!("http://{url}").into(), true)
        }
        ("type", _) if coerced(found, &mismatch.expected).is_none() => {
            replace("use one of the five types", implied_type(parent)?.into(), false)
        }
        ("", Value::String(command)) if at.parent()?.last()?.decoded() == "hooks" => replace(
            "write it as an object with `type` and `command`",
            json!({"type": "command", "command": command}),
            true,
        ),
        ("", Value::String(command)) => {
            replace("put it in a group", json!({"hooks": [{"type": "command", "command": command}]}), false)
        }
        (_, _) => match coerced(found, &mismatch.expected) {
            Some(value) if key == "args" => replace("write a list of words", value, false),
            Some(value) if matches!(mismatch.expected, Shape::List(_)) => replace("put it in a list", value, true),
            Some(value) => replace("write it in the right form", value, true),
            None if matches!(key.as_str(), "timeout" | "shell" | "onFailure") => {
                Some(("remove it to get the default", vec![Edit::Remove(at)], false))
            }
            None => None,
        },
    }
}

/// For a required member that is absent.
fn supply(key: &str, mismatch: &Mismatch, parent: &Value) -> Option<(&'static str, Vec<Edit>, bool)> {
    let (at, parent_at) = (mismatch.at.clone(), mismatch.at.parent()?);
    let mut members = parent.as_object()?.clone();
    let misspelt = members.keys().find(|name| {
        crate::diagnostic::near_miss(name, [key]).is_some()
            || matches!((key, name.as_str()), ("command", "cmd" | "run" | "script"))
    });
    match (key, misspelt) {
        (_, Some(name)) => {
            Some(("correct the key", vec![Edit::RenameKey(parent_at.with_trailing_token(name), key.to_owned())], true))
        }
        ("type", _) => {
            Some(("add the `type`; there is no default", vec![Edit::Add(at, implied_type(parent)?.into())], true))
        }
        ("hooks", _) if implied_type(parent).is_some() => {
            let group = match members.shift_remove("matcher") {
                Some(matcher) => json!({"matcher": matcher, "hooks": [members]}),
                None => json!({"hooks": [members]}),
            };
            Some((
                "wrap the handler in a group: {\"hooks\": [...]}",
                vec![Edit::Replace(parent_at.to_buf(), group)],
                true,
            ))
        }
        _ => None,
    }
}

fn implied_type(handler: &Value) -> Option<&'static str> {
    [("command", "command"), ("url", "http"), ("server", "mcp_tool"), ("prompt", "prompt")]
        .into_iter()
        .find(|(key, _)| handler.get(key).is_some())
        .map(|(_, kind)| kind)
}

/// `Edit|Write` from `["Edit", "Write"]`, or from an object that holds only such a list.
fn names_in(matcher: &Value) -> Option<String> {
    match matcher {
        Value::String(name) => Some(name.clone()),
        Value::Array(names) if !names.is_empty() => {
            Some(names.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?.join("|"))
        }
        Value::Object(members) if members.len() == 1 => names_in(members.values().next()?),
        _ => None,
    }
}
