use crate::checks::Example::Settings;
use crate::checks::{Check, Rule};
use crate::diagnostic::{EditKind, FileEdit, Finding, Location};
use crate::json::{Document, Spans};
use crate::workspace::HookFile;

pub static RULE: Rule = Rule {
    id: "duplicate-key",
    explanation: "A key that is written twice, so that the first value is lost.

This happens when a snippet with its own `hooks` or `PreToolUse` is pasted beside the existing one. The client keeps
the last and says nothing.",
    check: Check::File(check),
    bad: &[
        Settings(
            "{\"hooks\": {\n  \"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \"true\"}]}],\n  \"Stop\": [{\"hooks\": [{\"type\": \"command\", \"command\": \":\"}]}]\n}}",
        ),
        Settings(
            r#"{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}, "model": "opus", "hooks": {"Stop": []}}"#,
        ),
    ],
    good: &[
        Settings(
            "{\"hooks\": {\"Stop\": [\n  {\"hooks\": [{\"type\": \"command\", \"command\": \"true\"}]},\n  {\"hooks\": [{\"type\": \"command\", \"command\": \":\"}]}\n]}}",
        ),
        Settings(r#"{"//": "one", "hooks": {"_comment": "two", "_comment": "three"}, "//": "four"}"#),
    ],
};

fn check(file: &HookFile) -> Vec<Finding> {
    let Some((document, root)) = file.content.as_ref().ok().and_then(|document| Some((document, document.spans()?)))
    else {
        return Vec::new();
    };
    let mut findings: Vec<Finding> =
        shadowed(document, root).filter(|(key, _)| *key == "hooks").map(|(_, finding)| finding).collect();
    let mut pending: Vec<&Spans> =
        root.position("hooks").map(|position| &root.children[position]).into_iter().collect();
    while let Some(node) = pending.pop() {
        let is_comment =
            |key: &str| !key.starts_with(char::is_alphabetic) || key.contains("omment") || key == "description";
        findings.extend(shadowed(document, node).filter(|(key, _)| !is_comment(key)).map(|(_, finding)| finding));
        pending.extend(&node.children);
    }
    findings
}

/// The members of an object that a later one of the same name replaces.
fn shadowed<'a>(document: &'a Document, object: &'a Spans) -> impl Iterator<Item = (&'a str, Finding)> {
    let text = &document.source.text;
    object.children.iter().enumerate().filter_map(move |(position, lost)| {
        let (key, key_span) = lost.key.as_ref()?;
        let kept = &object.children[object.position(key).filter(|&last| last != position)?];
        let (old, new) = (&text[lost.value.clone()], &text[kept.value.clone()]);
        let is_container = old.starts_with(['[', '{']);
        if old == new || (is_container && lost.children.is_empty()) {
            return None;
        }
        let message = format!(
            "this `{key}` is lost, because the client keeps only the one on line {}",
            document.source.position(kept.value.start).0
        );
        let edit = |span, new: String| FileEdit::new(&document.source.path, EditKind::Text(span, new));
        let merge = (is_container && old.as_bytes()[0] == new.as_bytes()[0]).then(|| {
            let items = old[1..old.len() - 1].trim_end().to_owned() + if kept.children.is_empty() { "" } else { "," };
            [
                edit(lost.whole().start..object.children[position + 1].whole().start, String::new()),
                edit(kept.value.start + 1..kept.value.start + 1, items),
            ]
        });
        let finding =
            Finding::error(Location::within(&document.source, key_span.clone()), message).advice("merge the two");
        Some((key.as_str(), finding.fix(merge.into_iter().flatten())))
    })
}
