//! From a command line to the programs that it would start, with their arguments worked out as far as possible.

use std::collections::HashMap;
use std::ops::Range;

use base64::prelude::{BASE64_STANDARD, Engine};

use super::site::{self, Site, UNKNOWN};
use crate::shell::interpreter::{self, Input};
use crate::shell::{Command, Dialect, Part, PartKind, RedirectKind, Script, Word, program_name, wrapper};

/// Shells inside shells are followed this far.
const MAX_NESTING: usize = 8;
/// Keeps `a=$a$a` repeated from filling the memory.
const MAX_VARIABLE_BYTES: usize = 1 << 16;

#[derive(Clone, Debug)]
pub struct Call {
    /// In lower case, without its folder and `.exe`. Empty for a bare redirection.
    pub name: String,
    /// What is only known at run time is [`UNKNOWN`].
    pub args: Vec<String>,
    pub cwd: String,
    pub dialect: Dialect,
    /// Files that its output is redirected to, and files that its input is redirected from.
    pub writes: Vec<String>,
    pub reads: Vec<String>,
}

#[derive(Default)]
pub struct Walked {
    pub calls: Vec<Call>,
    /// Why some of the command could not be followed.
    pub unread: Option<String>,
}

impl Call {
    pub fn line(&self) -> String {
        let redirects = self.writes.iter().map(|file| format!("> {file}"));
        let words: Vec<String> =
            [self.name.clone()].into_iter().chain(self.args.iter().cloned()).chain(redirects).collect();
        words.join(" ").trim().replace(UNKNOWN, "…")
    }

    pub fn resolve(&self, path: &str) -> String {
        site::resolve(&self.cwd, path)
    }

    pub fn options(&self) -> impl Iterator<Item = &str> {
        self.args.iter().map(String::as_str).take_while(|arg| *arg != "--").filter(|arg| is_option(arg))
    }

    /// The arguments that are not options. Values of the `valued` options are skipped too.
    pub fn operands(&self, valued: &[&str]) -> Vec<&str> {
        let mut operands = Vec::new();
        let mut args = self.args.iter().map(String::as_str);
        while let Some(arg) = args.next() {
            match arg {
                "--" => operands.extend(&mut args),
                _ if valued.iter().any(|option| option.eq_ignore_ascii_case(arg)) => _ = args.next(),
                _ if !is_option(arg) => operands.push(arg),
                _ => {}
            }
        }
        operands
    }

    /// A one-letter option, alone or in a cluster such as `-rf`.
    pub fn has_short(&self, letters: &str) -> bool {
        self.options().any(|option| !option.starts_with("--") && option[1..].contains(|c| letters.contains(c)))
    }

    /// A long option, which may be shortened and may have a value.
    pub fn has_long(&self, name: &str) -> bool {
        let written = self.options().filter_map(|option| option.strip_prefix("--")?.split('=').next());
        written.into_iter().any(|written| !written.is_empty() && name.starts_with(written))
    }

    /// A PowerShell switch, which may be shortened and is in any letter case.
    pub fn has_switch(&self, name: &str) -> bool {
        let is_on = |option: &str| {
            let (written, value) = option[1..].split_once(':').unwrap_or((&option[1..], ""));
            name.starts_with(&written.to_lowercase()) && !value.eq_ignore_ascii_case("false")
        };
        self.options().any(is_on)
    }
}

fn is_option(arg: &str) -> bool {
    arg.len() > 1 && arg.starts_with('-')
}

pub fn walk(command: &str, dialect: Dialect, site: &Site) -> Walked {
    let mut walker = Walker { site, walked: Walked::default() };
    walker.script(command, dialect, &Shell { cwd: site.cwd.clone(), variables: HashMap::new(), nesting: 0 });
    walker.walked
}

#[derive(Clone)]
struct Shell {
    cwd: String,
    variables: HashMap<String, String>,
    nesting: usize,
}

struct Walker<'a> {
    site: &'a Site,
    walked: Walked,
}

impl Walker<'_> {
    fn script(&mut self, text: &str, dialect: Dialect, outer: &Shell) {
        if outer.nesting > MAX_NESTING {
            self.walked.unread = Some("shells are nested too deeply".to_owned());
            return;
        }
        let script = Script::parse(text, dialect);
        self.walked.unread = script.error.as_ref().map(|error| error.message.clone()).or(self.walked.unread.take());
        // One state for the script, and one for each subshell that the current command is in.
        let mut shells = vec![(0, Shell { nesting: outer.nesting + 1, ..outer.clone() })];
        // What each command prints, where that is plain to see.
        let mut outputs: Vec<Option<String>> = Vec::new();
        for command in &script.commands {
            let shared = shells[1..]
                .iter()
                .zip(&command.place.subshells)
                .take_while(|((id, _), current)| id == *current)
                .count();
            shells.truncate(shared + 1);
            for &id in &command.place.subshells[shared..] {
                shells.push((id, shells[shells.len() - 1].1.clone()));
            }
            let shell = &mut shells.last_mut().expect("the script's own is never removed").1;
            let output = self.command(command, dialect, shell, &outputs);
            outputs.push(output);
        }
    }

    fn command(
        &mut self,
        command: &Command,
        dialect: Dialect,
        shell: &mut Shell,
        outputs: &[Option<String>],
    ) -> Option<String> {
        let expand = |word: &Word| self.expand(word, dialect, shell, outputs);
        let words: Vec<String> = command.words.iter().flat_map(|word| fields(word, expand(word), dialect)).collect();
        let targets = |wanted: &[RedirectKind]| -> Vec<String> {
            command.redirects.iter().filter(|it| wanted.contains(&it.kind)).map(|it| expand(&it.target)).collect()
        };
        let (writes, reads) = (targets(&[RedirectKind::Write, RedirectKind::Append]), targets(&[RedirectKind::Read]));
        let piped = outputs.last().cloned().flatten().filter(|_| command.place.stdin_replaced);
        let input = targets(&[RedirectKind::Inline]).pop().or(piped);
        let assigned: Vec<_> =
            command.assignments.iter().map(|(name, value)| (variable_key(name, dialect), expand(value))).collect();
        for (name, value) in assigned {
            shell.variables.insert(name, if value.len() > MAX_VARIABLE_BYTES { UNKNOWN.to_string() } else { value });
        }
        let call = Call { name: String::new(), args: Vec::new(), cwd: shell.cwd.clone(), dialect, writes, reads };
        self.start(&words, call, input, shell)
    }

    /// Records the program behind any wrappers, follows code that is handed to a shell, and returns the known output.
    fn start(&mut self, words: &[String], mut call: Call, input: Option<String>, shell: &mut Shell) -> Option<String> {
        let start = wrapper::innermost_start(words);
        let mut inner = words[start..].to_vec();
        if words[..start].iter().any(|word| program_name(word) == "xargs") {
            inner.retain(|word| word != "{}");
            let unknown = UNKNOWN.to_string();
            inner.extend(input.as_ref().unwrap_or(&unknown).split_whitespace().map(str::to_owned));
        }
        call.name = inner.first().map(|name| program_name(name).to_lowercase()).unwrap_or_default();
        call.args = inner.get(1..).unwrap_or_default().to_vec();
        self.walked.calls.push(call.clone());

        let operands = call.operands(&[]);
        match call.name.as_str() {
            "cd" | "pushd" | "chdir" | "set-location" | "sl" | "push-location" => {
                let target = operands.first().copied().or(self.site.home.as_deref()).filter(|target| *target != "-");
                shell.cwd = target.map_or(UNKNOWN.to_string(), |target| call.resolve(target));
            }
            "popd" | "pop-location" => shell.cwd.clone_from(&self.site.cwd),
            "echo" | "write-output" => {
                return Some(
                    call.args
                        .iter()
                        .skip_while(|arg| matches!(arg.as_str(), "-n" | "-e"))
                        .cloned()
                        .collect::<Vec<_>>()
                        .join(" "),
                );
            }
            "printf" => return Some(operands.join(" ").replace("\\n", "\n").replace("%s", "")),
            "cat" if operands.is_empty() => return input,
            "pwd" | "get-location" => return Some(shell.cwd.clone()),
            "mktemp" => return Some(format!("{}/tmp.XXXXXX", self.site.temp)),
            "git" if call.args == ["rev-parse", "--show-toplevel"] => return Some(self.site.project.clone()),
            "eval" => self.script(&call.args.join(" "), Dialect::Bash, shell),
            "iex" | "invoke-expression" => {
                self.script(&input.unwrap_or_else(|| operands.join(" ")), Dialect::PowerShell, shell)
            }
            // cmd's commands are near enough to PowerShell's to be read as those.
            "cmd" => {
                let code =
                    call.args.iter().skip_while(|arg| arg.starts_with('/')).cloned().collect::<Vec<_>>().join(" ");
                self.script(&from_cmd(&code), Dialect::PowerShell, shell);
            }
            _ => self.follow_interpreter(&inner, input, shell),
        }
        None
    }

    fn follow_interpreter(&mut self, words: &[String], input: Option<String>, shell: &Shell) {
        let Some((language, source)) = interpreter::input_of(words) else { return };
        let Some(dialect) = language.dialect() else { return };
        let code = match source {
            Input::Inline(at) if dialect == Dialect::PowerShell => Some(words[at..].join(" ")),
            Input::Inline(at) => Some(words[at].clone()),
            Input::Encoded(at) => {
                let bytes = BASE64_STANDARD.decode(&words[at]).ok();
                self.walked.unread =
                    self.walked.unread.take().or(bytes.is_none().then(|| "its encoded part is not Base64".to_owned()));
                bytes.map(|bytes| encoding_rs::UTF_16LE.decode(&bytes).0.into_owned())
            }
            Input::Stdin => input,
            Input::File(_) | Input::Unknown => None,
        };
        code.iter().for_each(|code| self.script(code, dialect, shell));
    }

    fn expand(&self, word: &Word, dialect: Dialect, shell: &Shell, outputs: &[Option<String>]) -> String {
        let last_output = |commands: &Range<usize>| {
            outputs.get(commands.end.checked_sub(1)?)?.clone().filter(|_| !commands.is_empty())
        };
        let part = |part: &Part| match &part.kind {
            PartKind::Output(commands) => last_output(commands),
            _ => part.expand(&|name| self.variable(name, dialect, shell)),
        };
        word.parts.iter().map(|it| part(it).unwrap_or_else(|| UNKNOWN.to_string())).collect()
    }

    fn variable(&self, name: &str, dialect: Dialect, shell: &Shell) -> Option<String> {
        if let Some(value) = shell.variables.get(&variable_key(name, dialect)) {
            return Some(value.clone());
        }
        let under_home = |rest: &str| self.site.home.as_ref().map(|home| format!("{home}{rest}"));
        match name.to_uppercase().as_str() {
            "HOME" | "USERPROFILE" | "HOMEPATH" => under_home(""),
            "APPDATA" => under_home("/AppData/Roaming"),
            "LOCALAPPDATA" => under_home("/AppData/Local"),
            "PWD" => Some(shell.cwd.clone()),
            "CLAUDE_PROJECT_DIR" => Some(self.site.project.clone()),
            "TMPDIR" | "TEMP" | "TMP" => Some(self.site.temp.clone()),
            "SYSTEMDRIVE" | "HOMEDRIVE" => Some("C:".to_owned()),
            "SYSTEMROOT" | "WINDIR" => Some("C:/Windows".to_owned()),
            "PROGRAMFILES" => Some("C:/Program Files".to_owned()),
            "TRUE" | "FALSE" if dialect == Dialect::PowerShell => Some(name.to_owned()),
            _ => None,
        }
    }
}

fn variable_key(name: &str, dialect: Dialect) -> String {
    if dialect == Dialect::PowerShell { name.to_lowercase() } else { name.to_owned() }
}

/// Bash splits a word that is one unquoted expansion, as in `cmd="rm -rf x"; $cmd`. Paths from the site stay whole.
fn fields(word: &Word, expanded: String, dialect: Dialect) -> Vec<String> {
    let is_bare =
        matches!(word.parts[..], [Part { quoted: false, kind: PartKind::Variable { .. } | PartKind::Output(_), .. }]);
    if is_bare && dialect == Dialect::Bash && !expanded.starts_with('/') {
        expanded.split_whitespace().map(str::to_owned).collect()
    } else {
        vec![expanded]
    }
}

/// `%NAME%` becomes `${NAME}`, and a lone `&` becomes `;`.
fn from_cmd(code: &str) -> String {
    let pieces: Vec<&str> = code.split('%').collect();
    let piece = |(index, piece): (usize, &&str)| {
        if index % 2 == 1 && index + 1 < pieces.len() { format!("${{{piece}}}") } else { (*piece).to_owned() }
    };
    pieces.iter().enumerate().map(piece).collect::<String>().replace("&&", ";").replace('&', ";")
}
