//! A bounded copy of the project and of the hooks in the home, for the tiers that have no overlays.
//!
//! Every path keeps its whole spelling under the scratch root, so a space or a quote in it has its usual effect.

use std::collections::VecDeque;
use std::path::{Component, Path, PathBuf};
use std::{env, fs, io};

use tempfile::TempDir;

use super::Places;
use crate::host::git::Repository;
use crate::host::{self, HOME_VARIABLE, interrupt, paths};

const MAX_FILES: usize = 2_000;
const MAX_BYTES: u64 = 32 << 20;
const DEPENDENCY_FOLDERS: &[&str] =
    &["node_modules", ".venv", "venv", "target", "vendor", "__pycache__", ".tox", ".gradle"];
/// The parts of a git folder that commands need. Hooks, logs and submodules are left behind.
const GIT_PARTS: &[&str] = &["HEAD", "index", "packed-refs", "refs", "reftable", "info", "shallow"];

pub struct Scratch {
    /// Removes the copy when dropped.
    _folder: TempDir,
    root: PathBuf,
    places: Places,
    /// Whether the rest of the disk is read-only to hooks, so that a link can stand in for what is not copied.
    may_link: bool,
}

struct Budget {
    files: usize,
    bytes: u64,
}

impl Scratch {
    pub fn copy(places: &Places, may_link: bool) -> io::Result<Scratch> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("hookkit-").tempdir()?;
        let scratch = Scratch { root: paths::real(folder.path()), _folder: folder, places: places.clone(), may_link };
        let Places { project, home, config_dir, hook_folders, .. } = places;

        // The client writes to these, so they must be real folders.
        let written = ["projects", "session-env", "plugins/data"].map(|name| config_dir.join(name));
        for folder in written.iter().chain([project]).chain(home) {
            fs::create_dir_all(scratch.mirror(folder))?;
        }
        fs::create_dir_all(scratch.temp())?;
        let hooks_first = [config_dir.join("hooks"), project.join(".claude")];
        for folder in hooks_first.iter().chain(hook_folders).chain([project]) {
            scratch.copy_tree(folder, &scratch.mirror(folder))?;
        }
        let repository = Repository::containing(project);
        if let Some(repository) = &repository {
            scratch.copy_repository(repository)?;
        }
        let tops: Vec<&PathBuf> =
            [config_dir].into_iter().chain(home).chain(repository.as_ref().map(|it| &it.root)).collect();
        let caches = home.iter().flat_map(|home| [".cache/x", ".local/state/x"].map(|name| home.join(name)));
        for inner in caches.chain(written).chain(hook_folders.iter().cloned()).chain([project.clone()]) {
            let around = inner.ancestors().skip(1).take_while(|folder| tops.iter().any(|top| folder.starts_with(top)));
            around.for_each(|folder| scratch.link_entries(folder));
        }
        Ok(scratch)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    fn temp(&self) -> PathBuf {
        self.root.join("hookkit-tmp")
    }

    fn mirror(&self, path: &Path) -> PathBuf {
        self.root.join(path.components().filter(|part| matches!(part, Component::Normal(_))).collect::<PathBuf>())
    }

    /// The copy of `path`, or `path` itself when it lies outside what was copied.
    pub fn locate(&self, path: &Path) -> PathBuf {
        let Places { project, home, config_dir, hook_folders, .. } = &self.places;
        let is_copied =
            [project, config_dir].into_iter().chain(home).chain(hook_folders).any(|top| path.starts_with(top));
        if is_copied { self.mirror(path) } else { path.to_owned() }
    }

    pub fn with_real_paths(&self, text: &str) -> String {
        let drive = self.places.project.components().next().filter(|part| matches!(part, Component::Prefix(_)));
        let drive = drive.map(|drive| drive.as_os_str().to_string_lossy()).unwrap_or_default();
        let native = paths::text(&self.root);
        let spellings = [native.replace('\\', r"\\"), paths::slashed(&self.root), native];
        spellings.iter().fold(text.to_owned(), |text, root| text.replace(root, &drive))
    }

    /// Points the usual variables at the copy.
    pub fn environment(&self) -> Vec<(String, Option<String>)> {
        let folders = ["HOME", HOME_VARIABLE, "CLAUDE_CONFIG_DIR", "XDG_CACHE_HOME", "XDG_STATE_HOME"];
        let moved = folders.map(|name| (name, host::var(name).map(|real| paths::text(&self.locate(Path::new(&real))))));
        let temp = ["TMPDIR", "TEMP", "TMP"].map(|name| (name, Some(paths::text(&self.temp()))));
        // Set when hookkit runs in a git hook. They name the real repository.
        let git = ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"].map(|name| (name, None));
        // A launcher looks for the kept binary in the home, which holds no programs here, and then on PATH.
        let path = env::join_paths(&self.places.program_folders).ok().map(|path| ("PATH", path.into_string().ok()));
        moved.into_iter().chain(temp).chain(git).chain(path).map(|(name, value)| (name.to_owned(), value)).collect()
    }

    /// Shallow files first, until the budget is spent. What has been copied already is left alone.
    fn copy_tree(&self, from: &Path, to: &Path) -> io::Result<()> {
        // Below a link lies the real thing, which must not be written to.
        if paths::real(to) != to {
            return Ok(());
        }
        let mut budget = Budget { files: MAX_FILES, bytes: MAX_BYTES };
        let mut pending = VecDeque::from([(from.to_owned(), to.to_owned())]);
        while let Some((from, to)) = pending.pop_front() {
            interrupt::check().map_err(io::Error::other)?;
            let Ok(metadata) = from.metadata() else { continue };
            if from.starts_with(&self.root) || to.symlink_metadata().is_ok_and(|copy| !copy.is_dir()) {
                continue;
            }
            let is_dependency = from.file_name().is_some_and(|name| DEPENDENCY_FOLDERS.iter().any(|it| name == *it));
            let is_link_to_folder =
                metadata.is_dir() && from.is_symlink() && !from.ends_with(".claude") && !from.ends_with("hooks");
            let is_affordable = budget.files > 0 && (metadata.is_dir() || metadata.len() <= budget.bytes / 4);
            if !to.is_dir() && (!is_affordable || is_link_to_folder || (metadata.is_dir() && is_dependency)) {
                self.link(&from, &to);
            } else if metadata.is_dir() {
                budget.files = budget.files.saturating_sub(1);
                fs::create_dir_all(&to)?;
                let entries = paths::children(&from).into_iter().filter(|entry| !entry.ends_with(".git"));
                pending.extend(entries.map(|entry| (entry.clone(), to.join(entry.file_name().unwrap_or_default()))));
            } else if metadata.is_file() && fs::File::open(&from).is_ok() {
                (budget.files, budget.bytes) = (budget.files - 1, budget.bytes - metadata.len());
                fs::copy(&from, &to)?;
            }
        }
        Ok(())
    }

    /// A repository of its own that borrows the real one's objects and has no remote to push to.
    fn copy_repository(&self, repository: &Repository) -> io::Result<()> {
        let git_dir = self.mirror(&repository.root).join(".git");
        fs::create_dir_all(git_dir.join("objects/info"))?;
        let objects = paths::slashed(&repository.common_dir.join("objects"));
        fs::write(git_dir.join("objects/info/alternates"), objects + "\n")?;
        for part in GIT_PARTS {
            self.copy_tree(&repository.git_dir.join(part), &git_dir.join(part))?;
            self.copy_tree(&repository.common_dir.join(part), &git_dir.join(part))?;
        }
        let config = fs::read_to_string(repository.common_dir.join("config")).unwrap_or_default();
        let mut in_remote = false;
        let keeps = |line: &&str| {
            let line = line.trim_start();
            in_remote = if line.starts_with('[') { line.starts_with("[remote") } else { in_remote };
            !in_remote && !line.starts_with("worktree")
        };
        fs::write(git_dir.join("config"), config.split_inclusive('\n').filter(keeps).collect::<String>())
    }

    /// Fills the copy of a folder with links to whatever it lacks.
    fn link_entries(&self, folder: &Path) {
        // Through a link, this would write to the real folder.
        let copy = self.mirror(folder);
        if self.may_link && paths::real(&copy) == copy && fs::create_dir_all(&copy).is_ok() {
            paths::children(folder).iter().for_each(|entry| self.link(entry, &self.mirror(entry)));
        }
    }

    fn link(&self, real: &Path, at: &Path) {
        if self.may_link {
            // Fails, as it should, where something has been copied.
            #[cfg(unix)]
            let _ = std::os::unix::fs::symlink(real, at);
            #[cfg(windows)]
            let _ = (real, at);
        }
    }
}
