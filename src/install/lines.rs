//! Single lines in `.gitattributes` and `.gitignore`. Removing a line that was added restores the file.

use std::path::Path;

use anyhow::Result;

use crate::host::source::line_ending;
use crate::plan::Plan;

pub fn add(plan: &mut Plan, file: &Path, line: &str) -> Result<()> {
    plan.edit_text(file, |text| {
        Ok(match line_ending(text) {
            _ if text.lines().any(|present| present == line) => text.to_owned(),
            newline if text.is_empty() || text.ends_with('\n') => format!("{text}{line}{newline}"),
            newline => format!("{text}{newline}{line}"),
        })
    })
}

/// A file with nothing else in it goes too.
pub fn remove(plan: &mut Plan, file: &Path, line: &str) -> Result<()> {
    let before = plan.text(file)?;
    plan.edit_text(file, |text| {
        let kept: String =
            text.split_inclusive('\n').filter(|present| present.trim_end_matches(['\r', '\n']) != line).collect();
        let lost_last_line = text.ends_with(line);
        Ok(kept.strip_suffix(line_ending(text)).filter(|_| lost_last_line).unwrap_or(&kept).to_owned())
    })?;
    let after = plan.text(file)?;
    if after != before && after.is_some_and(|text| text.is_empty()) { plan.delete(file) } else { Ok(()) }
}
