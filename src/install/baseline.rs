//! What was there before hookkit first wrote to a settings file, as the undo records remember it.
//!
//! Structure shows which entries are hookkit's. Only the past can show whether an empty `"hooks": {}`, or the file
//! itself, was the user's.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::{Value, json};

use super::{Destination, entries};
use crate::json::Pointer;
use crate::json::edit::Editor;
use crate::plan::journal::Journal;
use crate::plan::{Change, Content, Plan};

#[derive(Default)]
pub struct Baseline {
    /// `None` when no record tells, as in a teammate's clone. `Some(None)` when the file did not exist.
    content: Option<Option<Content>>,
    pub new_folders: Vec<PathBuf>,
    /// What was changed beside the settings since then.
    changes: Vec<Change>,
}

fn editor_of(content: &Option<Content>) -> Option<Editor> {
    Editor::new(&content.as_ref().map(Content::text).unwrap_or_default()).ok()
}

impl Baseline {
    pub fn of(destination: &Destination) -> Baseline {
        let mut baseline = Baseline::default();
        let Ok(journal) = Journal::of(destination.host) else { return baseline };
        for (_, record) in journal.records().flatten() {
            // The folder may have been made for another scope's file.
            baseline
                .new_folders
                .extend(record.new_folders.iter().filter(|it| it.starts_with(destination.folder())).cloned());
            let Some(change) = record.changes.iter().find(|change| change.path == destination.settings) else {
                continue;
            };
            if baseline.content.is_none() {
                let has_entries =
                    |content| editor_of(content).is_some_and(|editor| !entries(editor.value()).is_empty());
                baseline.content =
                    (has_entries(&change.after) && !has_entries(&change.before)).then(|| change.before.clone());
                baseline.changes.extend(record.changes);
            }
        }
        baseline
    }

    /// How the container at `at` was written, if it was there and empty.
    pub fn empty_container(&self, at: &Pointer) -> Option<String> {
        let editor = editor_of(self.content.as_ref()?)?;
        let is_empty = [Value::Null, json!([]), json!({})].contains(editor.get(at)?);
        editor.written(at).filter(|_| is_empty).map(str::to_owned)
    }

    /// A file that holds no settings again goes back to being absent, blank or `{ }`, as it was.
    pub fn restore_empty_file(&self, plan: &mut Plan, path: &Path) -> Result<()> {
        let is_empty =
            |content: &Option<Content>| editor_of(content).is_some_and(|editor| *editor.value() == json!({}));
        let current = plan.content(path)?;
        if let Some(original) = self.content.as_ref().filter(|original| is_empty(original) && is_empty(current)) {
            current.clone_from(original);
        }
        Ok(())
    }

    pub fn lines_added_to(&self, path: &Path) -> Vec<String> {
        let text = |content: &Option<Content>| content.as_ref().map(Content::text).unwrap_or_default();
        let added = |change: &Change| -> Vec<String> {
            let before = text(&change.before);
            text(&change.after)
                .lines()
                .filter(|line| !before.lines().any(|old| old == *line))
                .map(str::to_owned)
                .collect()
        };
        self.changes.iter().filter(|change| change.path == path).flat_map(added).collect()
    }
}
