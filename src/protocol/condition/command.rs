//! `Bash(...)` and `PowerShell(...)` patterns. The client tests each simple command, and when it cannot work
//! the commands out it runs the hook regardless.

use std::collections::HashMap;

use super::wildcard_matches;
use crate::shell::{Command, Construct, Dialect, Part, PartKind, Script, Word, wrapper};

const TOO_COMPLEX: &[Construct] = &[
    Construct::ArithmeticCommand,
    Construct::Array,
    Construct::BraceExpansion,
    Construct::BraceGroup,
    Construct::Case,
    Construct::DollarQuote,
    Construct::ExpandingHereDocument,
    Construct::ProcessSubstitution,
];
/// Variables that may stand inside quoted text without making the command unknowable.
const FAMILIAR_VARIABLES: &[&str] = &[
    "PWD", "OLDPWD", "USER", "LOGNAME", "SHELL", "PATH", "HOSTNAME", "UID", "EUID", "PPID", "RANDOM", "TMPDIR", "?",
    "$",
];
const POWERSHELL_ALIASES: &[(&str, &[&str])] = &[
    ("remove-item", &["rm", "del", "erase", "rd", "ri", "rmdir"]),
    ("get-childitem", &["ls", "dir", "gci"]),
    ("get-content", &["cat", "gc", "type"]),
    ("copy-item", &["cp", "copy", "cpi"]),
    ("move-item", &["mv", "move", "mi"]),
    ("set-location", &["cd", "chdir", "sl"]),
];

pub fn matches(pattern: &str, text: &str, dialect: Dialect) -> bool {
    let pattern = pattern.trim();
    let script = Script::parse(text, dialect);
    if dialect == Dialect::PowerShell {
        let line = |command: &Command| without_alias(&text[command.span.clone()]);
        return script.error.is_some()
            || script.commands.iter().any(|it| line_matches(&without_alias(pattern), &line(it)));
    }
    if script.error.is_some() {
        let is_one_plain_command = text.contains(['"', '\'']) && !text.contains(['&', '|', ';', '(', '`', '$', '\n']);
        return !is_one_plain_command || line_matches(pattern, &text.replace(['"', '\''], ""));
    }
    let mut analysis = Analysis { text, known: HashMap::new(), has_unknown_argument: false };
    let Some(lines) = analysis.lines(&script) else { return true };
    let names_only_a_program =
        prefix_of(pattern).or(pattern.strip_suffix('*')).is_some_and(|prefix| !prefix.contains([' ', '*']));
    (analysis.has_unknown_argument && !names_only_a_program) || lines.iter().any(|line| line_matches(pattern, line))
}

/// `git` from `git *` or `git:*`.
fn prefix_of(pattern: &str) -> Option<&str> {
    pattern.strip_suffix(":*").or_else(|| pattern.strip_suffix(" *"))
}

fn line_matches(pattern: &str, line: &str) -> bool {
    match prefix_of(pattern).filter(|prefix| !prefix.contains('*')) {
        Some(prefix) => line.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with(' ')),
        None => wildcard_matches(pattern, line),
    }
}

fn without_alias(line: &str) -> String {
    let line = line.to_lowercase();
    let (name, rest) = line.split_at(line.find([' ', ':']).unwrap_or(line.len()));
    let cmdlet = POWERSHELL_ALIASES.iter().find(|(_, aliases)| aliases.contains(&name));
    format!("{}{rest}", cmdlet.map_or(name, |(cmdlet, _)| cmdlet))
}

struct Analysis<'a> {
    text: &'a str,
    /// Variables assigned so far, with their values where those are plain text.
    known: HashMap<String, Option<String>>,
    has_unknown_argument: bool,
}

impl Analysis<'_> {
    /// Each command, and each command behind a wrapper, as one line. `None` when the client gives up.
    fn lines(&mut self, script: &Script) -> Option<Vec<String>> {
        if TOO_COMPLEX.iter().any(|&construct| script.has(construct)) || self.text.contains("\\ ") {
            return None;
        }
        let mut lines = Vec::new();
        for command in &script.commands {
            let mut words = Vec::new();
            for (index, word) in command.words.iter().enumerate() {
                words.push(self.word(word, index > 0 && !command.is("[["))?);
            }
            for redirect in &command.redirects {
                self.word(&redirect.target, false)?;
            }
            for (name, value) in &command.assignments {
                // A `for` loop sets its variable in a command that has no text.
                if command.span.is_empty() {
                    script.reads.iter().all(|(read, _)| read != name).then_some(())?;
                    continue;
                }
                let is_output = |part: &Part| matches!(part.kind, PartKind::Output(_));
                let value = if value.parts.iter().any(is_output) { None } else { Some(self.word(value, false)?) };
                self.known.insert(name.clone(), value);
            }
            let mut start = Some(0);
            while let Some(at) = start {
                lines.push(words[at..].join(" "));
                start = wrapper::wrapped_start(&words[at..]).map(|skipped| at + skipped);
            }
        }
        (!self.has_unknown_argument || is_one_bare_command(script)).then_some(lines)
    }

    fn word(&mut self, word: &Word, is_argument: bool) -> Option<String> {
        let is_quoted_text =
            |part: &Part| part.quoted && matches!(&part.kind, PartKind::Text(text) if !text.is_empty());
        let in_text = word.parts.iter().any(is_quoted_text);
        let mut line = String::new();
        for part in &word.parts {
            let written = &self.text[part.span.clone()];
            let is_arithmetic = |inner: &str| !inner.contains(|c: char| c.is_alphabetic() || c == '$');
            match &part.kind {
                PartKind::Text(text) => line.push_str(text),
                PartKind::Home => line.push('~'),
                PartKind::Computed if written.strip_prefix("$((").is_some_and(is_arithmetic) => line.push_str(written),
                PartKind::Computed => return None,
                PartKind::Variable { .. } if written.starts_with("${") => return None,
                PartKind::Variable { name, .. } => match self.known.get(name) {
                    Some(Some(value)) if part.quoted || !value.contains([' ', '*']) => line.push_str(value),
                    None if name == "HOME" => line.push_str(written),
                    Some(None) if part.quoted && in_text => line.push_str(written),
                    None if part.quoted && in_text && FAMILIAR_VARIABLES.contains(&name.as_str()) => {
                        line.push_str(written)
                    }
                    None if is_argument && !part.quoted && word.parts.len() == 1 => self.has_unknown_argument = true,
                    _ => return None,
                },
                PartKind::Output(_) if part.quoted && (in_text || written.contains("<<'")) => line.push_str(written),
                PartKind::Output(_) if is_argument => self.has_unknown_argument = true,
                PartKind::Output(_) => return None,
            }
        }
        Some(line)
    }
}

/// One command with no assignment, redirection or wrapper, though its arguments may hold others like it.
fn is_one_bare_command(script: &Script) -> bool {
    let is_bare = |command: &Command| {
        let is_wrapper = command.name().is_some_and(|name| wrapper::wrapped_start(&[&name, "a", "b"]).is_some());
        command.assignments.is_empty() && command.redirects.is_empty() && !is_wrapper
    };
    let outermost = script.commands.iter().filter(|command| !command.place.stdout_captured).count();
    outermost == 1 && script.constructs.is_empty() && script.commands.iter().all(is_bare)
}
