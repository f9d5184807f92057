//! Where a command runs, and what the paths in it stand for.
//!
//! Paths are text in one spelling for every system: `C:\Users\me` and `/c/Users/me` are both `/c/Users/me`.

/// Stands for a part of a word that is only known at run time.
pub const UNKNOWN: char = '\u{1}';

#[derive(Clone, Debug)]
pub struct Site {
    pub project: String,
    pub home: Option<String>,
    pub cwd: String,
    /// The folder that `TMPDIR` or `TEMP` names.
    pub temp: String,
}

/// What a folder is to the user.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    Root,
    System,
    Home,
    /// The project, or a folder that holds it.
    Project,
    GitHistory,
    InProject,
    Temporary,
    Outside,
    Unknown,
}

const TEMPORARY: &[&str] = &["/tmp", "/var/tmp", "/private/tmp", "/var/folders", "/private/var/folders", "/dev/shm"];
const SYSTEM: &[&str] = &[
    "bin",
    "boot",
    "dev",
    "etc",
    "lib",
    "lib32",
    "lib64",
    "proc",
    "sbin",
    "sys",
    "usr",
    "system",
    "library",
    "applications",
    "windows",
    "program files",
    "program files (x86)",
    "programdata",
];
/// These hold other people's data further down, so only the folder itself counts as the system's.
const SYSTEM_PARENTS: &[&str] =
    &["home", "users", "root", "var", "opt", "srv", "mnt", "media", "volumes", "private", "run"];

/// `path` in the common spelling, made absolute from `base`.
pub fn resolve(base: &str, path: &str) -> String {
    let path = path.replace('\\', "/");
    let absolute = match path.as_bytes() {
        [drive, b':'] | [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => {
            format!("/{}{}", drive.to_ascii_lowercase() as char, &path[2..])
        }
        [b'/', ..] => path,
        _ if path.starts_with(UNKNOWN) => return path,
        _ => format!("{base}/{path}"),
    };
    if absolute.starts_with(UNKNOWN) {
        return absolute;
    }
    let mut parts: Vec<&str> = Vec::new();
    for part in absolute.split('/') {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    format!("/{}", parts.join("/"))
}

/// The rest of `path` below `folder`: empty for the folder itself. Letter case is ignored.
pub fn below<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let folder = folder.trim_end_matches('/');
    let (head, rest) = path.split_at_checked(folder.len())?;
    head.eq_ignore_ascii_case(folder).then(|| if rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') })?
}

impl Site {
    pub fn new(project: &str, home: Option<&str>, cwd: &str, temp: &str) -> Site {
        let absolute = |path: &str| resolve("", path);
        Site { project: absolute(project), home: home.map(absolute), cwd: absolute(cwd), temp: absolute(temp) }
    }

    /// `path` comes from [`resolve`].
    pub fn zone(&self, path: &str) -> Zone {
        let lower = path.to_lowercase();
        let mut parts: Vec<&str> = lower.split('/').filter(|part| !part.is_empty()).collect();
        let drive_parts = match parts[..] {
            ["mnt" | "cygdrive", drive, ..] if drive.len() == 1 => 2,
            [drive, ..] if drive.len() == 1 && drive != "\u{1}" => 1,
            _ => 0,
        };
        parts.drain(..drive_parts);
        let holds = |inner: &str| below(inner, path).is_some();
        let is_inside = |folder: &str| below(path, folder).is_some_and(|rest| !rest.is_empty());
        let in_project =
            below(path, &self.project).filter(|_| self.home.as_ref() != Some(&self.project) && self.project != "/");
        match parts[..] {
            _ if path.starts_with(UNKNOWN) => Zone::Unknown,
            [] => Zone::Root,
            _ if self.home.as_deref().is_some_and(holds) => Zone::Home,
            _ if holds(&self.project) => Zone::Project,
            [.., ".git"] | [.., ".git", "objects" | "refs"] if in_project.is_some() => Zone::GitHistory,
            // With the variable empty, this would be the project itself.
            _ if in_project.is_some_and(|rest| rest.chars().all(|c| c == UNKNOWN)) => Zone::Unknown,
            _ if in_project.is_some() => Zone::InProject,
            _ if self.home.as_deref().is_some_and(is_inside) && !is_inside(&self.temp) => Zone::Outside,
            _ if TEMPORARY.iter().copied().chain([self.temp.as_str()]).any(is_inside) => Zone::Temporary,
            ["home" | "users", _] => Zone::Home,
            [top] | [top, _] if SYSTEM.contains(&top) => Zone::System,
            [top] if SYSTEM_PARENTS.contains(&top) => Zone::System,
            _ => Zone::Outside,
        }
    }
}
