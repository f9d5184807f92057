//! Path patterns such as `Edit(src/**)`.

use std::path::Path;

use ignore::gitignore::GitignoreBuilder;

use super::wildcard_matches;
use crate::host::paths;
use crate::protocol::payload::Session;

pub fn matches(pattern: &str, path: &str, cwd: &Path, session: &Session) -> bool {
    pattern == path
        || (pattern.starts_with('*') && wildcard_matches(pattern, path))
        || as_gitignore(pattern, Path::new(path), cwd, session).unwrap_or(false)
}

fn as_gitignore(pattern: &str, path: &Path, cwd: &Path, session: &Session) -> Option<bool> {
    let (base, line) = if pattern.starts_with("//") {
        (path.ancestors().last()?, &pattern[1..])
    } else if pattern.starts_with("~/") {
        (session.home.as_deref()?, &pattern[1..])
    } else if pattern.starts_with('/') {
        (session.project.as_path(), pattern)
    } else {
        (cwd, pattern.strip_prefix("./").unwrap_or(pattern))
    };
    // Braces are plain characters in a gitignore file, but not to this library.
    let line = line.replace('{', r"\{").replace('}', r"\}");
    let rules = GitignoreBuilder::new("").case_insensitive(true).ok()?.add_line(None, &line).ok()?.build().ok()?;
    Some(rules.matched_path_or_any_parents(paths::slashed(path.strip_prefix(base).ok()?), false).is_ignore())
}
