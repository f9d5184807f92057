//! Wording and repairs that several settings rules share.

use serde_json::{Value, json};

use crate::diagnostic::FileEdit;
use crate::json::Pointer;
use crate::json::edit::Edit;
use crate::json::shape::Shape;
use crate::protocol::registration::Loss;
use crate::protocol::settings::FileKind;
use crate::workspace::HookFile;

/// What the client does about a defect.
pub fn consequence(file: &HookFile, loss: Loss) -> &'static str {
    match (loss, file.kind) {
        (Loss::File, FileKind::Settings) => "the client ignores this whole file, with all its hooks and permissions",
        (Loss::File, FileKind::Frontmatter) => "the client ignores the hooks of this file",
        (Loss::File, _) => "the client does not load this plugin",
        (Loss::Hooks, _) => "the client ignores every hook in this file",
        (Loss::Event, _) => "the client drops the hooks of this event",
        (Loss::Group, _) => "the client drops this group of hooks",
        (Loss::Handler, _) => "the client drops this hook",
    }
}

/// The value that was plainly meant, such as `30` for `"30"`.
pub fn coerced(found: &Value, expected: &Shape) -> Option<Value> {
    let text = found.as_str().map(|text| text.trim().to_lowercase());
    let candidate = match expected {
        Shape::Bool => json!(text?.parse::<bool>().ok()?),
        Shape::Number | Shape::Positive | Shape::Count | Shape::Fraction => {
            serde_json::from_str(text?.trim_end_matches('s')).ok()?
        }
        Shape::OneOf(choices) => json!(crate::diagnostic::near_miss(&text?, choices.iter().copied())?),
        Shape::List(_) if !found.is_null() => json!([found]),
        _ => return None,
    };
    expected.check(&candidate, Pointer::root()).is_ok().then_some(candidate)
}

/// Registers groups under an event in a file whose value is `target`.
pub fn append_groups(target: &Value, event: &str, groups: &[Value]) -> Vec<Edit> {
    let hooks_at = Pointer::from_static("/hooks");
    let event_at = hooks_at.with_trailing_token(event);
    match (target.get("hooks"), target["hooks"].get(event)) {
        (None, _) => vec![Edit::Add(hooks_at.to_buf(), json!({event: groups}))],
        (_, None) => vec![Edit::Add(event_at, groups.into())],
        _ => groups.iter().map(|group| Edit::Add(event_at.with_trailing_token("-"), group.clone())).collect(),
    }
}

/// Moves the list of groups at `from` to where the client reads it for `event`.
pub fn move_groups(file: &HookFile, from: &Pointer, event: &str) -> Vec<FileEdit> {
    let Ok(document) = &file.content else { return Vec::new() };
    let is_in_hooks = from.parent().is_some_and(|parent| parent == "/hooks");
    let edits = match document.get(from).and_then(Value::as_array) {
        Some(_) if is_in_hooks && document.value["hooks"].get(event).is_none() => {
            vec![Edit::RenameKey(from.to_buf(), event.to_owned())]
        }
        Some(groups) => {
            // A wrapper that held nothing else goes with it.
            let is_only_child =
                |parent: &&Pointer| document.get(parent).and_then(Value::as_object).is_some_and(|it| it.len() == 1);
            let spent =
                from.parent().filter(|parent| !parent.is_root() && !is_in_hooks).filter(is_only_child).unwrap_or(from);
            append_groups(&document.value, event, groups).into_iter().chain([Edit::Remove(spent.to_buf())]).collect()
        }
        None => Vec::new(),
    };
    edits.into_iter().filter_map(|edit| file.edit(edit)).collect()
}
