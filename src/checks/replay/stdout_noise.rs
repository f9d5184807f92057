use std::path::PathBuf;
use std::sync::Arc;

use super::edits::print_to_stderr;
use crate::checks::Example::{Command, Script, With};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Location, Severity, abridged};
use crate::host::source::Source;
use crate::protocol::output::{self, Output};
use crate::regex;

pub static RULE: Rule = Rule {
    id: "stdout-noise",
    explanation: "Other text on stdout beside the JSON answer, so that the answer is lost.

Stdout must be one JSON object and nothing else. Otherwise the client takes it for plain text, without any error. The
text may come from a debug line, from a program that the hook calls, or from a shell profile: a login shell reads
`~/.profile`, `bash -c` can read `~/.bashrc`, and every bash script reads `$BASH_ENV`.",
    check: Check::Symptom(check),
    bad: &[
        Script("SessionStart", "context.sh", "echo 'loading notes'\necho '{\"systemMessage\": \"Ready\"}'"),
        With(
            &Command("Stop", "bash -lc 'echo \"{\\\"systemMessage\\\": \\\"Done\\\"}\"'"),
            &[("~/.bash_profile", "echo \"Welcome back, $USER\"")],
        ),
        Command("Stop", "jq -Cn '{systemMessage: \"Done\"}'"),
        Script(
            "Stop",
            "stop.js",
            "console.log(JSON.stringify({ systemMessage: 'one' }));\nconsole.log(JSON.stringify({ systemMessage: 'two' }));",
        ),
    ],
    good: &[
        Script("SessionStart", "context.sh", "echo 'loading notes' >&2\necho '{\"systemMessage\": \"Ready\"}'"),
        Command("SessionStart", "echo 'Use {braces} freely'"),
    ],
};

/// What stands around the first answer in the text.
fn noise(stdout: &str) -> Option<&str> {
    const MAX_CANDIDATES: usize = 50;
    let text = output::trim(stdout);
    text.match_indices('{').take(MAX_CANDIDATES).find_map(|(start, _)| {
        let mut values = serde_json::Deserializer::from_str(&text[start..]).into_iter::<serde_json::Value>();
        values.next()?.ok().filter(output::has_hook_field)?;
        let (before, after) = (&text[..start], &text[start + values.byte_offset()..]);
        // An answer in the middle of a line, or in a code block, is being quoted.
        let stands_alone =
            (before.is_empty() || before.ends_with('\n') || after.is_empty()) && !after.trim_start().starts_with("```");
        [before, after].into_iter().find_map(|part| part.trim().lines().next()).filter(|_| stands_alone)
    })
}

fn check(subject: &Subject) -> Option<Finding> {
    let is_misread = |run: &&crate::replay::Run| matches!(run.reading.output, Output::Text(_) | Output::Unparsable(_));
    subject.runs().filter(is_misread).find_map(|run| {
        let finding = subject.finding(Severity::Error, run, "the client does not read this hook's JSON answer");
        if run.capture.stdout.trim_start().starts_with('\u{1b}')
            && run.capture.stdout.contains('{')
            && regex!(r"hookSpecificOutput|systemMessage|decision").is_in(&run.capture.stdout)
        {
            return Some(finding.label("it has colour codes in it").advice("print it without colour"));
        }
        let line = noise(&run.capture.stdout)?;
        let quoted = abridged(&crate::secrets::mask(line), 40);
        Some(match (subject.origin_of(line), profile_that_prints(subject, line)) {
            _ if line.starts_with('{') => {
                finding.label("it prints more than one object").advice("print one object, and exit")
            }
            (Some((code, at)), _) => {
                let finding =
                    Finding { location: code.location(code.line_at(at)), ..finding.label("this goes to stdout too") };
                finding.advice("send it to stderr").safe_fix(print_to_stderr(code, at))
            }
            (None, Some(location)) => {
                let finding = Finding { location, ..finding.label(format!("this shell profile prints \"{quoted}\"")) };
                finding.advice("print only in interactive shells, with `case $- in *i*) ... esac`")
            }
            (None, None) => {
                finding.label(format!("something also prints \"{quoted}\"")).advice("send all other output to stderr")
            }
        })
    })
}

/// The start-up file that holds the text, or else the first that this hook's shell reads and that prints anything.
fn profile_that_prints(Subject { workspace, analysis, .. }: &Subject, line: &str) -> Option<Location> {
    let starts = |pattern: &crate::pattern::Pattern| analysis.codes.iter().any(|code| pattern.is_in(code.text()));
    let in_home = |names: &[&str]| -> Vec<PathBuf> {
        names.iter().filter_map(|name| Some(workspace.host.home.as_ref()?.join(name))).collect()
    };
    let mut read: Vec<PathBuf> = workspace.variable("BASH_ENV").map(PathBuf::from).into_iter().collect();
    let is_sourced = |name: &str| analysis.mentions(name);
    if starts(regex!(r"sh +(-\w*[li]|--login)"))
        || analysis.calls.iter().any(|call| call.arguments.first().is_some_and(|it| regex!(r"^-\w*[li]c?$").is_in(it)))
        || is_sourced(".bashrc")
    {
        read.extend(in_home(&[".bash_profile", ".bash_login", ".profile", ".bashrc", ".zprofile", ".zshrc"]));
    }
    let others = in_home(&[
        ".bashrc",
        ".zshenv",
        ".bash_profile",
        ".profile",
        ".config/powershell/Microsoft.PowerShell_profile.ps1",
    ]);
    let load = |path: &PathBuf| Source::read(path).ok().flatten().map(Arc::new);
    let by_text = read.iter().chain(&others).filter_map(load).find_map(|source| {
        let mut printed =
            regex!(r#"^[^#\n]*?\b(?:echo|printf|Write-\w+) +(?:-\w+ +)?["']?([^"'$\\\n]{4,})"#).find_all(&source.text);
        let span = printed.find(|found| line.contains(found.capture().trim()))?.capture_span();
        Some(Location::within(&source, span))
    });
    by_text.or_else(|| read.iter().find(|path| path.is_file()).map(|path| Location::file(path)))
}
