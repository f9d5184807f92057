//! Repairs of scripts that several replay rules share.

use crate::checks::Subject;
use crate::diagnostic::FileEdit;
use crate::host::source::Span;
use crate::regex;
use crate::shell::interpreter::Language;
use crate::workspace::code::Code;

/// Sends what the statement at `at` prints to stderr instead of stdout.
pub fn print_to_stderr(code: &Code, at: usize) -> Vec<FileEdit> {
    let line = code.line_at(at);
    let text = code.bare()[line.clone()].trim_end();
    let swap = |old: &str, new: &str| {
        text.find(old).map(|start| code.edit(line.start + start..line.start + start + old.len(), new))
    };
    let edits = match code.language {
        Language::Sh | Language::Bash => {
            let prints =
                code.script().commands.iter().find(|it| it.span.contains(&at) && (it.is("echo") || it.is("printf")));
            prints
                .filter(|it| it.redirects.is_empty() && !it.place.stdout_captured)
                .map(|it| code.edit(it.span.end..it.span.end, " >&2"))
        }
        Language::JavaScript => {
            swap("console.log", "console.error").or_else(|| swap("process.stdout", "process.stderr"))
        }
        Language::Python => swap("sys.stdout", "sys.stderr").or_else(|| {
            let is_one_call =
                text.starts_with("print(") && text.ends_with(')') && !text.contains("file=") && !text.contains("); ");
            let end = line.start + text.len().checked_sub(1)?;
            (is_one_call && regex!(r"^import .*\bsys\b").is_in(code.bare()))
                .then(|| code.edit(end..end, ", file=sys.stderr"))
        }),
        _ => None,
    };
    edits.unwrap_or_default()
}

/// Every place where the hook's code has `word` standing on its own, in the first piece of code that has it.
pub fn occurrences<'a>(subject: &Subject<'a>, word: &str) -> Option<(&'a Code, Vec<Span>)> {
    let is_part = |c: char| c.is_alphanumeric() || c == '_';
    subject.analysis.codes.iter().filter(|_| !word.is_empty()).find_map(|code| {
        let bare = code.bare();
        let spans = bare.match_indices(word).map(|(at, _)| at..at + word.len());
        let spans: Vec<Span> = spans
            .filter(|span| !bare[..span.start].ends_with(is_part) && !bare[span.end..].starts_with(is_part))
            .collect();
        (!spans.is_empty()).then_some((code, spans))
    })
}

/// Replaces a word that the code has exactly once, which leaves no doubt about the place.
pub fn replace_only(subject: &Subject, word: &str, new: &str) -> Vec<FileEdit> {
    match occurrences(subject, word) {
        Some((code, spans)) if spans.len() == 1 => code.edit(spans[0].clone(), new),
        _ => Vec::new(),
    }
}
