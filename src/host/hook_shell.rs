//! The shells that the client would start for shell-form hooks, searched for in the client's order.

use std::path::{Path, PathBuf};

use super::{Host, Os, var};

#[derive(Clone, Debug)]
pub struct HookShells {
    /// `/bin/sh`, or Git Bash on Windows.
    pub posix: Option<PathBuf>,
    pub powershell: Option<PathBuf>,
}

impl HookShells {
    /// `git_bash_setting` is `CLAUDE_CODE_GIT_BASH_PATH` from the user's settings file.
    pub fn find(host: &Host, git_bash_setting: Option<&str>) -> HookShells {
        match Os::CURRENT {
            Os::Windows => HookShells { posix: git_bash(git_bash_setting), powershell: windows_powershell(host) },
            _ => HookShells { posix: Some("/bin/sh".into()), powershell: which::which("pwsh").ok() },
        }
    }

    /// Whether the POSIX shell understands bash's extensions.
    pub fn posix_is_bash(&self) -> bool {
        let is_bash = |shell: &PathBuf| super::paths::real(shell).file_stem().is_some_and(|name| name == "bash");
        // macOS's /bin/sh is a stub that starts bash.
        Os::CURRENT != Os::Linux || self.posix.as_ref().is_some_and(is_bash)
    }
}

fn git_bash(setting: Option<&str>) -> Option<PathBuf> {
    let is_shell = |path: &PathBuf| {
        path.file_name()
            .is_some_and(|name| name.eq_ignore_ascii_case("bash.exe") || name.eq_ignore_ascii_case("sh.exe"))
    };
    let chosen = setting.map(str::to_owned).or_else(|| var("CLAUDE_CODE_GIT_BASH_PATH")).map(PathBuf::from);
    let beside_git = || Some(which::which("git.exe").ok()?.parent()?.parent()?.join(r"bin\bash.exe"));
    let standard = [r"C:\Program Files\Git\bin\bash.exe", r"C:\Program Files (x86)\Git\bin\bash.exe"];
    chosen
        .filter(is_shell)
        .into_iter()
        .chain(standard.map(PathBuf::from))
        .chain(beside_git())
        .find(|path| path.is_file())
}

fn windows_powershell(host: &Host) -> Option<PathBuf> {
    let is_store_alias =
        |path: &Path| path.components().any(|part| part.as_os_str().eq_ignore_ascii_case("WindowsApps"));
    let system_root = var("SystemRoot").unwrap_or_else(|| r"C:\Windows".to_owned());
    let candidates = [
        which::which_all("pwsh.exe").into_iter().flatten().find(|path| !is_store_alias(path)),
        Some(r"C:\Program Files\PowerShell\7\pwsh.exe".into()),
        host.home.as_ref().map(|home| home.join(r".dotnet\tools\pwsh.exe")),
        Some(Path::new(&system_root).join(r"System32\WindowsPowerShell\v1.0\powershell.exe")),
        which::which("powershell.exe").ok(),
    ];
    candidates.into_iter().flatten().find(|path| path.is_file())
}
