//! The plan that takes back a recorded one, and keeps what has been added since.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::journal::Journal;
use super::{Change, Content, Plan, is_json, revert};
use crate::json::edit::Editor;

pub struct Undo {
    /// The command being taken back.
    pub command: String,
    pub plan: Plan,
    record: PathBuf,
}

impl Undo {
    /// For the latest change made in `project` or to the user's settings.
    pub fn latest(journal: &Journal, project: &Path) -> Result<Option<Undo>> {
        for entry in journal.records() {
            let (path, record) = entry?;
            if record.occasion.project.as_deref().is_none_or(|recorded| recorded == project) {
                let mut plan = Plan { spent_folders: record.new_folders, ..Plan::default() };
                record.changes.iter().try_for_each(|change| take_back(&mut plan, change))?;
                plan.spare_scripts_in_use();
                return Ok(Some(Undo { command: record.occasion.command, plan, record: path }));
            }
        }
        Ok(None)
    }

    pub fn apply(&self, journal: &Journal) -> Result<()> {
        self.plan.apply(journal, None)?;
        Ok(fs::remove_file(&self.record)?)
    }
}

fn take_back(plan: &mut Plan, change: &Change) -> Result<()> {
    let current = plan.content(&change.path)?;
    if *current == change.after || *current == change.before {
        *current = change.before.clone();
        return Ok(());
    }
    let editor = |content: &Option<Content>| Editor::new(&content.as_ref().map(Content::text).unwrap_or_default());
    match (editor(&change.before), editor(&change.after)) {
        (Ok(before), Ok(after)) if is_json(&change.path) && current.is_some() => {
            plan.edit_json(&change.path, |current| revert::revert(current, &before, after.value()))
        }
        _ => {
            let name = change.path.file_name().unwrap_or_default().to_string_lossy();
            plan.notes.push(format!("Left {name} as it is: it has been changed since."));
            Ok(())
        }
    }
}
