//! What the client makes of a hook's stdout, before the exit code is considered.

use serde_json::Value;

use super::event::{EVENTS, Event};
use crate::json::shape::{Field, Mismatch, Shape, optional, required};
use crate::json::{self, Pointer, SyntaxError};

pub const SPECIFIC: &str = "hookSpecificOutput";
pub const EVENT_NAME: &str = "hookEventName";

/// The top-level fields, valid on every event. Others are ignored.
pub const FIELDS: &[Field] = &[
    optional("continue", Shape::Bool),
    optional("stopReason", Shape::Text),
    optional("suppressOutput", Shape::Bool),
    optional("systemMessage", Shape::Text),
    optional("terminalSequence", Shape::Text),
    optional("decision", Shape::OneOf(&["approve", "block"])),
    optional("reason", Shape::Text),
    optional(SPECIFIC, Shape::Object(&[required(EVENT_NAME, Shape::Text)])),
];

/// Context longer than this, in UTF-16 units, is replaced by a preview.
pub const MAX_CONTEXT: usize = 10_000;
pub const PREVIEW: usize = 2_000;

#[derive(Clone, Debug, Default)]
pub enum Output {
    #[default]
    Empty,
    /// Not taken for JSON, with no error shown.
    Text(String),
    /// The first line sent the hook to the background.
    Async,
    Valid(Value),
    /// In braces, but not JSON.
    Unparsable(SyntaxError),
    /// One bad field costs the whole object.
    Invalid(Value, Box<Mismatch>),
    /// Valid, but `hookEventName` names another event.
    ForAnotherEvent(Value),
}

/// JavaScript's `trim`, which takes a byte order mark for white space.
pub fn trim(text: &str) -> &str {
    text.trim_matches(|c: char| c.is_whitespace() || c == '\u{feff}')
}

impl Output {
    pub fn read(event: &Event, stdout: &str) -> Output {
        let text = trim(stdout);
        let asks_for_background = |value: &Value| value["async"] == true;
        if text.is_empty() {
            return Output::Empty;
        }
        let first_line = text.lines().next().filter(|line| line.contains("\"async\""));
        if first_line.is_some_and(|line| json::parse(line).is_ok_and(|value| asks_for_background(&value))) {
            return Output::Async;
        }
        if !(text.starts_with('{') && text.ends_with('}')) {
            return Output::Text(text.to_owned());
        }
        match json::parse(text) {
            Ok(value) if asks_for_background(&value) => Output::Async,
            Ok(value) => match validate(&value) {
                Err(mismatch) => Output::Invalid(value, mismatch),
                Ok(Some(named)) if named != event => Output::ForAnotherEvent(value),
                Ok(_) => Output::Valid(value),
            },
            Err(_) if is_unrelated_json_lines(text) => Output::Text(text.to_owned()),
            Err(error) => Output::Unparsable(error),
        }
    }

    /// Whether the client reports a hook error for it.
    pub fn is_error(&self) -> bool {
        matches!(self, Output::Unparsable(_) | Output::Invalid(..) | Output::ForAnotherEvent(_))
    }
}

/// Checks the object against the schema of the event that it names, and returns that event.
fn validate(value: &Value) -> Result<Option<&'static Event>, Box<Mismatch>> {
    Shape::Object(FIELDS).check(value, Pointer::root())?;
    let Some(specific) = value.get(SPECIFIC) else { return Ok(None) };
    let at = Pointer::root().with_trailing_token(SPECIFIC);
    let Some(named) = EVENTS.iter().find(|event| specific[EVENT_NAME] == event.name && !event.output.is_empty()) else {
        let found = Some(specific[EVENT_NAME].clone());
        return Err(Box::new(Mismatch { at: at.with_trailing_token(EVENT_NAME), expected: Shape::OneOf(&[]), found }));
    };
    Shape::Object(named.output).check(specific, &at)?;
    Ok(Some(named))
}

pub fn has_hook_field(value: &Value) -> bool {
    FIELDS.iter().any(|field| value.get(field.name).is_some())
}

fn is_unrelated_json_lines(text: &str) -> bool {
    let mut lines = text.lines().filter(|line| !line.trim().is_empty());
    lines.all(|line| json::parse(line).is_ok_and(|value| !has_hook_field(&value)))
}

pub fn utf16_length(text: &str) -> usize {
    text.encode_utf16().count()
}

/// Context as the model gets it.
pub fn as_delivered(context: &str) -> String {
    let length = utf16_length(context);
    if length <= MAX_CONTEXT {
        return context.to_owned();
    }
    let preview = String::from_utf16_lossy(&context.encode_utf16().take(PREVIEW).collect::<Vec<_>>());
    format!("{preview}\n[only this preview of {length} characters, and the path of a file with the rest]")
}
