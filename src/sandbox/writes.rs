//! Which files hooks changed, found by comparing the sandbox's writable folders before and after.

use std::collections::BTreeMap;
use std::fs::{Metadata, Permissions};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::host::paths;

type Stamp = (u64, Option<SystemTime>, Permissions);

pub struct WriteLog {
    /// Each folder that receives writes, with the path at which hooks see it.
    layers: Vec<(PathBuf, PathBuf)>,
    expected: BTreeMap<PathBuf, Stamp>,
}

fn stamp(metadata: &Metadata) -> Stamp {
    (metadata.len(), metadata.modified().ok(), metadata.permissions())
}

impl WriteLog {
    pub fn new(layers: Vec<(PathBuf, PathBuf)>) -> WriteLog {
        let mut log = WriteLog { layers, expected: BTreeMap::new() };
        log.expected = log.survey();
        log
    }

    /// Records a file that hookkit itself has just written.
    pub fn expect(&mut self, path: &Path) {
        self.expected.extend(path.metadata().map(|metadata| (paths::real(path), stamp(&metadata))));
    }

    /// Created, changed and removed files.
    pub fn changed(&self) -> Vec<String> {
        let now = self.survey();
        let changed = now.iter().filter(|(path, stamp)| self.expected.get(*path) != Some(stamp)).map(|(path, _)| path);
        changed
            .chain(self.expected.keys().filter(|path| !now.contains_key(*path)))
            .map(|path| paths::text(path))
            .collect()
    }

    fn survey(&self) -> BTreeMap<PathBuf, Stamp> {
        let mut files = BTreeMap::new();
        let mut pending = self.layers.clone();
        while let Some((folder, seen_at)) = pending.pop() {
            for entry in folder.read_dir().into_iter().flatten().flatten() {
                let seen_at = seen_at.join(entry.file_name());
                match entry.metadata() {
                    Ok(metadata) if metadata.is_dir() => pending.push((entry.path(), seen_at)),
                    Ok(metadata) => _ = files.insert(seen_at, stamp(&metadata)),
                    Err(_) => {}
                }
            }
        }
        files
    }
}

/// Without Python's caches, and with a repository or a folder of packages named once.
pub fn worth_naming(written: Vec<PathBuf>) -> Vec<PathBuf> {
    let is_named_whole =
        |folder: &&Path| [".git", "node_modules", "site-packages"].iter().any(|name| folder.ends_with(name));
    let wanted = written.iter().filter(|path| path.parent().is_none_or(|folder| !folder.ends_with("__pycache__")));
    let mut names: Vec<PathBuf> =
        wanted.map(|path| path.ancestors().filter(is_named_whole).last().unwrap_or(path).to_owned()).collect();
    names.dedup();
    names
}
