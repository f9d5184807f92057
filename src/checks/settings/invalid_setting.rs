use super::edits::{coerced, consequence};
use crate::checks::Example::Settings;
use crate::checks::{Check, Rule};
use crate::diagnostic::Finding;
use crate::json::edit::Edit;
use crate::protocol::registration::{Defect, DefectKind};
use crate::workspace::HookFile;

pub static RULE: Rule = Rule {
    id: "invalid-setting",
    explanation: "A setting of the wrong type, which switches off every hook in its file.

The setting need have nothing to do with hooks: the client rejects the file as a whole.",
    check: Check::File(check),
    bad: &[
        Settings(r#"{"cleanupPeriodDays": "30"}"#),
        Settings(r#"{"permissions": {"allow": "Bash(ls)"}}"#),
        Settings(r#"{"statusLine": {"command": "date"}}"#),
        Settings(r#"{"model": null}"#),
    ],
    good: &[
        Settings(r#"{"cleanupPeriodDays": 30}"#),
        Settings(r#"{"theme": 1, "aNewerSetting": 2, "permissions": {"allow": [3]}}"#),
    ],
};

fn check(file: &HookFile) -> Vec<Finding> {
    let finding = |defect: &Defect| {
        let DefectKind::Setting(mismatch) = &defect.kind else { return None };
        let at = mismatch.at.clone();
        let edit = match (&mismatch.found, mismatch.expected) {
            (Some(found), _) if found.is_null() => Some(Edit::Remove(at)),
            (Some(found), expected) => coerced(found, &expected).map(|value| Edit::Replace(at, value)),
            (None, crate::json::shape::Shape::OneOf([only])) => Some(Edit::Add(at, (*only).into())),
            (None, _) => None,
        };
        // Corrected, these would loosen permissions or switch hooks off.
        let is_sensitive = mismatch.at.as_str().contains("Mode") || mismatch.at.as_str().contains("disableAllHooks");
        let finding =
            Finding::error(file.location(&mismatch.at), consequence(file, defect.loss)).label(mismatch.to_string());
        Some(
            finding
                .advice("correct this setting, or remove it")
                .fix_safe_if(!is_sensitive, edit.and_then(|edit| file.edit(edit))),
        )
    };
    file.loaded.defects.iter().filter_map(finding).collect()
}
