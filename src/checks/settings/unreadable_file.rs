use super::edits::consequence;
use crate::checks::Example::{Files, Settings};
use crate::checks::{Check, Rule};
use crate::diagnostic::{Finding, Location};
use crate::protocol::registration::Loss;
use crate::workspace::{FileError, HookFile};

pub static RULE: Rule = Rule {
    id: "unreadable-file",
    explanation: "A settings or plugin file that cannot be read.

It is a folder, a device, too large, or its permissions keep you out. The client goes on without it and says nothing.",
    check: Check::File(check),
    bad: &[Files(&[(".claude/settings.json/a-folder", "by mistake")])],
    good: &[Settings("{}")],
};

fn check(file: &HookFile) -> Vec<Finding> {
    let Err(FileError::Unreadable(why)) = &file.content else { return Vec::new() };
    let finding = Finding::error(Location::file(&file.path), consequence(file, Loss::File))
        .label(format!("it cannot be read: {why}"));
    vec![finding.advice("make it a regular file that you can read")]
}
