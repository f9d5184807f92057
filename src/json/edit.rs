//! Changes to a JSON text that leave every other byte as it was. Removing what was added restores the text.

use anyhow::{Context, Result, anyhow, ensure};
use json_patch::{AddOperation, MoveOperation, PatchOperation, RemoveOperation, ReplaceOperation};
use serde::Serialize;
use serde_json::Value;

use super::{Pointer, PointerBuf, Spans};
use crate::host::source::{Span, line_ending};

#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// A new member, or a new element at an index (`-` appends).
    Add(PointerBuf, Value),
    Replace(PointerBuf, Value),
    /// Replaces a value with JSON text exactly as given.
    Restore(PointerBuf, String),
    Remove(PointerBuf),
    RenameKey(PointerBuf, String),
}

/// A JSON text under edit. Each edit is also applied to the value as a JSON Patch, and the two must agree.
#[derive(Clone, Debug)]
pub struct Editor {
    text: String,
    value: Value,
}

fn parse(text: &str) -> Result<Value> {
    super::parse(text).map_err(|error| anyhow!("invalid JSON: {}", error.message))
}

impl Editor {
    /// A blank text is taken as an empty object.
    pub fn new(text: &str) -> Result<Editor> {
        let text = if text.trim().is_empty() { format!("{{}}{}", line_ending(text)) } else { text.to_owned() };
        Ok(Editor { value: parse(&text)?, text })
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    pub fn get(&self, at: &Pointer) -> Option<&Value> {
        self.value.pointer(at.as_str())
    }

    /// The value at `at` as it is written.
    pub fn written(&self, at: &Pointer) -> Option<&str> {
        Some(&self.text[Spans::parse(&self.text)?.get(at)?.value.clone()])
    }

    pub fn apply(&mut self, edit: &Edit) -> Result<()> {
        let mut expected = self.value.clone();
        json_patch::patch(&mut expected, &[edit.as_patch()?])?;
        let (span, replacement) = self.splice_for(edit).with_context(|| format!("cannot place the edit {edit:?}"))?;
        let mut text = self.text.clone();
        text.replace_range(span, &replacement);
        let value = parse(&text)?;
        ensure!(value == expected, "the edit would change other settings too; is a key written twice?");
        *self = Editor { text, value };
        Ok(())
    }

    fn splice_for(&self, edit: &Edit) -> Option<(Span, String)> {
        let root = Spans::parse(&self.text)?;
        let layout = Layout::of(&self.text, &root);
        match edit {
            Edit::Add(at, value) => {
                let (parent, token) = at.split_back()?;
                Some(layout.add(root.get(parent)?, &token.decoded(), value))
            }
            Edit::Replace(at, value) => {
                let node = root.get(at)?;
                Some((node.value.clone(), layout.render(value, layout.own_line_indent(node.whole().start))))
            }
            Edit::Restore(at, text) => Some((root.get(at)?.value.clone(), text.clone())),
            Edit::Remove(at) => {
                let (parent, token) = at.split_back()?;
                let parent = root.get(parent)?;
                Some((removal_span(parent, parent.position(&token.decoded())?), String::new()))
            }
            Edit::RenameKey(at, name) => Some((root.get(at)?.key.clone()?.1, Value::from(name.as_str()).to_string())),
        }
    }
}

impl Edit {
    fn as_patch(&self) -> Result<PatchOperation> {
        Ok(match self.clone() {
            Edit::Add(path, value) => PatchOperation::Add(AddOperation { path, value }),
            Edit::Replace(path, value) => PatchOperation::Replace(ReplaceOperation { path, value }),
            Edit::Restore(path, text) => PatchOperation::Replace(ReplaceOperation { path, value: parse(&text)? }),
            Edit::Remove(path) => PatchOperation::Remove(RemoveOperation { path }),
            Edit::RenameKey(from, name) => {
                let path = from.parent().context("the document has no key")?.with_trailing_token(name);
                PatchOperation::Move(MoveOperation { from, path })
            }
        })
    }
}

/// The child together with the separator that [`Layout::add`] would have put beside it.
fn removal_span(parent: &Spans, position: usize) -> Span {
    let child = parent.children[position].whole();
    match (position.checked_sub(1), parent.children.get(position + 1)) {
        (Some(previous), _) => parent.children[previous].value.end..child.end,
        (None, Some(next)) => child.start..next.whole().start,
        (None, None) => parent.value.start + 1..parent.value.end - 1,
    }
}

/// A text's own habits, so that additions look as if its author had typed them.
struct Layout<'a> {
    text: &'a str,
    newline: &'static str,
    /// One level of indentation; `None` in a text that is all on one line.
    step: Option<&'a str>,
}

impl<'a> Layout<'a> {
    fn of(text: &'a str, root: &Spans) -> Layout<'a> {
        let mut layout = Layout { text, newline: line_ending(text), step: Some("  ") };
        if let Some(first) = root.children.first() {
            let multiline = text[root.value.clone()].contains('\n');
            layout.step = layout.own_line_indent(first.whole().start).or(multiline.then_some("  "));
        }
        layout
    }

    fn line_indent(&self, at: usize) -> &'a str {
        let line = &self.text[self.text[..at].rfind('\n').map_or(0, |newline| newline + 1)..at];
        &line[..line.len() - line.trim_start().len()]
    }

    /// The indentation before `at`, if nothing else precedes it on its line.
    fn own_line_indent(&self, at: usize) -> Option<&'a str> {
        let indent = self.line_indent(at);
        self.text[..at].strip_suffix(indent)?.ends_with('\n').then_some(indent)
    }

    /// Over several lines at `indent`, or on one line when there is none.
    fn render(&self, value: &Value, indent: Option<&str>) -> String {
        let (Some(indent), Some(step)) = (indent, self.step) else { return value.to_string() };
        let mut bytes = Vec::new();
        let formatter = serde_json::ser::PrettyFormatter::with_indent(step.as_bytes());
        value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter)).expect("writes to memory");
        String::from_utf8_lossy(&bytes).replace('\n', &format!("{}{indent}", self.newline))
    }

    fn add(&self, parent: &Spans, token: &str, value: &Value) -> (Span, String) {
        let is_object = self.text[parent.value.clone()].starts_with('{');
        let key = if is_object { format!("{}: ", Value::from(token)) } else { String::new() };
        let item = |indent: Option<&str>| format!("{key}{}", self.render(value, indent));
        let Some(last) = parent.children.last() else {
            let inside = parent.value.start + 1..parent.value.end - 1;
            let Some(step) = self.step else { return (inside, item(None)) };
            let (newline, outer) = (self.newline, self.line_indent(parent.value.start));
            let inner = format!("{outer}{step}");
            return (inside, format!("{newline}{inner}{}{newline}{outer}", item(Some(&inner))));
        };
        let indent = self.own_line_indent(last.whole().start);
        let separator = indent.map_or(", ".to_owned(), |indent| format!(",{}{indent}", self.newline));
        match parent.position(token).filter(|_| !is_object).map(|index| parent.children[index].value.start) {
            Some(before) => (before..before, item(indent) + &separator),
            None => (last.value.end..last.value.end, separator + &item(indent)),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn pointer(text: &str) -> PointerBuf {
        PointerBuf::parse(text).unwrap()
    }

    #[test]
    fn additions_follow_the_layout_and_come_out_again() {
        for (before, after) in [
            ("{}\n", "{\n  \"b\": [\n    2\n  ]\n}\n"),
            ("{\r\n\t\"a\": 1\r\n}", "{\r\n\t\"a\": 1,\r\n\t\"b\": [\r\n\t\t2\r\n\t]\r\n}"),
            ("{ \"a\":1 }", "{ \"a\":1, \"b\": [2] }"),
        ] {
            let mut editor = Editor::new(before).unwrap();
            editor.apply(&Edit::Add(pointer("/b"), json!([2]))).unwrap();
            assert_eq!(editor.text(), after);
            editor.apply(&Edit::Remove(pointer("/b"))).unwrap();
            assert_eq!(editor.text(), before);
        }
    }

    #[test]
    fn the_last_of_a_repeated_key_is_edited() {
        let mut editor = Editor::new(r#"{"a": [1], "a": [2]}"#).unwrap();
        editor.apply(&Edit::Add(pointer("/a/0"), json!(3))).unwrap();
        assert_eq!(editor.text(), r#"{"a": [1], "a": [3, 2]}"#);
    }

    #[test]
    fn an_edit_that_would_uncover_a_shadowed_key_is_refused() {
        let mut editor = Editor::new(r#"{"a": 1, "a": 2}"#).unwrap();
        assert!(editor.apply(&Edit::Remove(pointer("/a"))).is_err());
        assert_eq!(editor.text(), r#"{"a": 1, "a": 2}"#);
    }
}
