use super::edits::consequence;
use crate::checks::Example::Settings;
use crate::checks::{Check, Rule};
use crate::diagnostic::{EditKind, FileEdit, Finding, Location};
use crate::host::source::{Span, line_ending};
use crate::json::{self, SyntaxError};
use crate::protocol::registration::Loss;
use crate::protocol::settings::Unparsable;
use crate::workspace::{FileError, HookFile};

pub static RULE: Rule = Rule {
    id: "invalid-json",
    explanation: "A file that is not strict JSON.

One comment, trailing comma or stray backslash is enough. The client then uses nothing from the file: no hook, no
`env`, and no `permissions.deny`. In a headless run only its debug log says so.",
    check: Check::File(check),
    bad: &[
        Settings("{\n  \"model\": \"opus\",\n}"),
        Settings("{\r\n  // team settings\r\n  \"model\": \"opus\" /* for now */\r\n}"),
        Settings("{\"env\": {\"A\": \"1\"\n \"B\": \"C:\\My files\"}"),
    ],
    good: &[Settings("{\n  \"model\": \"opus\"\n}")],
};

/// One step towards valid JSON.
struct Mend {
    cause: &'static str,
    span: Span,
    replacement: String,
    /// Nothing is lost or guessed.
    is_safe: bool,
}

fn check(file: &HookFile) -> Vec<Finding> {
    let Err(FileError::Unparsable(source, Unparsable::Syntax(error))) = &file.content else { return Vec::new() };
    let first = mend(&source.text, error);
    // A comment's mend also takes the white space before it.
    let start = |span: &Span| span.end - source.text[span.clone()].trim_start().len();
    let span = first.as_ref().map_or(error.offset..error.offset + 1, |mend| start(&mend.span)..mend.span.end);
    let cause = first.map_or(error.message.clone(), |mend| mend.cause.to_owned());
    let finding = Finding::error(Location::within(source, span), consequence(file, Loss::File))
        .label(cause)
        .advice("make it strict JSON");
    let (text, is_safe) = mend_all(&source.text).unzip();
    vec![finding.fix_safe_if(
        is_safe == Some(true),
        text.map(|text| FileEdit::new(&file.path, EditKind::Text(0..source.text.len(), text))),
    )]
}

fn mend_all(text: &str) -> Option<(String, bool)> {
    const MAX_MENDS: usize = 200;
    let (mut text, mut is_safe) = (text.to_owned(), true);
    for _ in 0..MAX_MENDS {
        let Err(error) = json::parse(&text) else { return Some((text, is_safe)) };
        let step = mend(&text, &error)?;
        is_safe &= step.is_safe;
        text.replace_range(step.span, &step.replacement);
    }
    None
}

fn mend(text: &str, error: &SyntaxError) -> Option<Mend> {
    let (before, rest) = text.split_at(error.offset);
    let last_token_end = before.trim_end().len();
    let step = |cause, span, replacement: &str, is_safe| {
        Some(Mend { cause, span, replacement: replacement.to_owned(), is_safe })
    };
    match error.message.as_str() {
        _ if rest.starts_with("//") || rest.starts_with("/*") => {
            let length = if rest.starts_with("//") { rest.lines().next()?.len() } else { rest.find("*/")? + 2 };
            step("JSON has no comments", last_token_end..error.offset + length, "", false)
        }
        "trailing comma" => {
            step("JSON allows no comma after the last item", last_token_end.checked_sub(1)?..last_token_end, "", true)
        }
        "invalid escape" => {
            step("a backslash must be written twice", before.rfind('\\')?..before.rfind('\\')? + 1, r"\\", false)
        }
        message
            if message.starts_with("expected `,`")
                && rest.starts_with(['"', '{'])
                && before[last_token_end..].contains('\n') =>
        {
            step("a comma is missing here", last_token_end..last_token_end, ",", true)
        }
        message
            if message.starts_with("EOF while parsing a")
                && !message.ends_with("string")
                && !message.ends_with("value") =>
        {
            let (end, closer) = (text.trim_end().len(), if message.ends_with("list") { ']' } else { '}' });
            step("the file ends before this is closed", end..end, &format!("{}{closer}", line_ending(text)), false)
        }
        _ => None,
    }
}
