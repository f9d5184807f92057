use super::edits::consequence;
use crate::checks::Example::{Files, Settings};
use crate::checks::{Check, Rule};
use crate::diagnostic::{EditKind, FileEdit, Finding, Location};
use crate::protocol::registration::Loss;
use crate::protocol::settings::Unparsable;
use crate::workspace::{FileError, HookFile};

pub static RULE: Rule = Rule {
    id: "file-encoding",
    explanation: "A file in an encoding that the client does not read.

Settings may be UTF-8, with or without a byte order mark, or little-endian UTF-16 with one. A plugin's `hooks.json`
must be UTF-8 with no mark. In a legacy encoding such as GBK the file loads, but names outside ASCII are garbled.",
    check: Check::File(check),
    bad: &[Files(&[
        (".claude-plugin/plugin.json", r#"{"name": "demo"}"#),
        ("hooks/hooks.json", "\u{feff}{\"hooks\": {}}"),
    ])],
    good: &[Settings("\u{feff}{\"hooks\": {}}")],
};

fn check(file: &HookFile) -> Vec<Finding> {
    match &file.content {
        Err(FileError::Unparsable(source, Unparsable::Encoding(encoding))) => {
            let fix = FileEdit::new(&file.path, EditKind::Bytes(source.text.clone().into_bytes()));
            let finding = Finding::error(Location::file(&file.path), consequence(file, Loss::File))
                .label(format!("it is saved as {encoding}"));
            vec![
                finding
                    .advice("save it as UTF-8 with no byte order mark")
                    .safe_fix(Some(fix).filter(|_| source.bom && !source.lossy)),
            ]
        }
        Ok(document) if document.source.lossy => {
            let at = document.source.text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0);
            let location = Location::within(&document.source, at..at + char::REPLACEMENT_CHARACTER.len_utf8());
            let finding =
                Finding::warning(location, "the client reads this file as UTF-8, so text outside ASCII is garbled");
            vec![finding.label("not valid UTF-8").advice("reopen the file in its own encoding, and save it as UTF-8")]
        }
        _ => Vec::new(),
    }
}
