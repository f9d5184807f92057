use crate::checks::Example::Command;
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity, near_miss};
use crate::json::edit::Edit;
use crate::protocol::CLIENT_VERSION;
use crate::protocol::event::Subject as Field;
use crate::protocol::matcher::Form;
use crate::protocol::tool::{self, MCP_PREFIX};
use crate::regex;

pub static RULE: Rule = Rule {
    id: "dead-matcher",
    explanation: "A matcher that matches nothing, or misses part of what it names.

A matcher made of letters, digits, `_`, `-`, spaces, `,` and `|` is a list of exact names, in which letter case counts.
Anything else is an unanchored JavaScript regular expression. On tool events it sees only the tool's name, never its
command or path: those go in the handler's `if`. A name that is no near miss of a known one is only a warning, because
it may be newer than hookkit.",
    check: Check::Hook(check),
    bad: &[
        Command("PreToolUse bash", "true"),
        Command("PreToolUse Edit|write", "true"),
        Command("PreToolUse Edit Write", "true"),
        Command("PreToolUse Bash(npm *)", "true"),
        Command("PostToolUse *.py", "true"),
        Command("PostToolUse mcp__github", "true"),
        Command("PostToolUse mcp__*__create_issue", "true"),
        Command("PostToolUse MultiEdit", "true"),
        Command("PostToolUse Terminal", "true"),
        Command("PostToolUse tool == \"Edit\" || tool == \"Write\"", "true"),
        Command("PreCompact automatic", "true"),
    ],
    good: &[
        Command("PreToolUse Bash", "true"),
        Command("PreToolUse Edit, MultiEdit, Write", "true"),
        Command("PreToolUse Task|mcp__db__query", "true"),
        Command("PostToolUse ^mcp__(github|gitlab)__.+", "true"),
        Command("PostToolUse .*create_issue$", "true"),
        Command("SubagentStop my-reviewer", "true"),
    ],
};

/// Names that people guess for a tool.
const GUESSES: &[(&str, &str)] = &[
    ("shell", "Bash"),
    ("terminal", "Bash"),
    ("command", "Bash"),
    ("runcommand", "Bash"),
    ("sh", "Bash"),
    ("exec", "Bash"),
    ("writefile", "Write"),
    ("filewrite", "Write"),
    ("create", "Write"),
    ("createfile", "Write"),
    ("editfile", "Edit"),
    ("fileedit", "Edit"),
    ("update", "Edit"),
    ("readfile", "Read"),
    ("fileread", "Read"),
    ("fetch", "WebFetch"),
    ("all", "*"),
];

struct Fault {
    severity: Severity,
    /// The matcher still matches something.
    is_partial: bool,
    cause: String,
    /// The matcher that was meant, and whether that is beyond doubt.
    meant: Option<(String, bool)>,
}

fn check(subject: &Subject) -> Option<Finding> {
    let (hook, event) = (subject.hook, subject.event);
    let matcher = &hook.registration.matcher;
    let known: Vec<&str> = match event.subject {
        Field::Tool => tool::names().chain(tool::names().filter_map(tool::former_name)).collect(),
        Field::Choice(_, values) => values.to_vec(),
        _ => Vec::new(),
    };
    let matched = known.iter().filter(|name| matcher.matches(event, name)).count();
    let fault = match &matcher.form {
        Form::All => return None,
        Form::Invalid(why) => {
            in_pattern(subject, &known, format!("not a valid regular expression: {}", why.to_lowercase()))
        }
        _ if known.is_empty() => return None,
        Form::Names(names) => in_names(names, &known, matched, event.is_about_a_tool())?,
        Form::Pattern(_) if matched == known.len() && regex!(r"\|\||^\||\|$").is_in(&matcher.text) => {
            let finding = Finding::warning(hook.file.location(&hook.matcher_at()), "this hook runs for everything");
            return Some(
                finding.label("the empty alternative matches any name").advice("list the names, joined by single bars"),
            );
        }
        Form::Pattern(_) if matched > 0 || (event.is_about_a_tool() && may_match_mcp(&matcher.text)) => return None,
        Form::Pattern(_) => {
            let fault =
                in_pattern(subject, &known, "this regular expression matches no name that the client sends".to_owned());
            let may_be_newer =
                fault.meant.is_none() && regex!(r"^\^?\(?[A-Z][\w|]*\)?(\.\*|\$)?$").is_in(&matcher.text);
            Fault { severity: if may_be_newer { Severity::Warning } else { Severity::Error }, ..fault }
        }
    };
    let message =
        if fault.is_partial { "this hook misses part of what its matcher names" } else { "this hook never runs" };
    let finding = Finding::new(fault.severity, hook.file.location(&hook.matcher_at()), message).label(fault.cause);
    let Some((meant, is_certain)) = fault.meant else {
        return Some(finding.advice(if event.is_about_a_tool() {
            "name a tool, such as `Bash` or `Edit|Write`".to_owned()
        } else {
            format!("use one of {}", known.join(", "))
        }));
    };
    Some(
        finding
            .advice(format!("write `{meant}`"))
            .fix_safe_if(is_certain, hook.file.edit(Edit::Replace(hook.matcher_at(), meant.into()))),
    )
}

/// MCP tools can be called anything, so a pattern for one is only dead when it cannot match any name at all.
fn may_match_mcp(pattern: &str) -> bool {
    // Built-in tools start with a capital, and `mcp__*__x` repeats an underscore where a wildcard was meant.
    let is_for_mcp = |sample: &String| {
        regex!(r"^[a-z_][\w-]*$").is_in(sample) && (sample.contains('_') || pattern.contains(".*") || sample == "mcp")
    };
    !pattern.contains("_*__")
        && crate::replay::samples(&pattern.replace(".*", "x").replace(".+", "x")).iter().any(is_for_mcp)
}

fn in_names(names: &[String], known: &[&str], matched: usize, is_tool: bool) -> Option<Fault> {
    let is_whole_mcp_name = |name: &str| {
        is_tool && name.strip_prefix(MCP_PREFIX).is_some_and(|rest| rest.trim_end_matches('_').contains("__"))
    };
    let is_alive = matched > 0 || names.iter().any(|name| is_whole_mcp_name(name));
    let correction = |name: &str| -> Option<(String, bool)> {
        let plain = name.to_lowercase().replace('_', "");
        let is_start_of =
            |known: &&str| !is_tool && name.len() > 2 && (known.starts_with(name) || name.starts_with(known));
        match near_miss(name, known.iter().copied()) {
            _ if name.starts_with(MCP_PREFIX) && is_tool => Some((format!("{}__.*", name.trim_end_matches('_')), true)),
            _ if name.contains(' ') && name.split(' ').all(|word| known.contains(&word)) => {
                Some((name.replace(' ', "|"), true))
            }
            Some(meant) => Some((meant.to_owned(), true)),
            None if is_alive => None,
            None => {
                let guesses = GUESSES.iter().copied().chain(tool::RETIRED.iter().copied()).filter(|_| is_tool);
                let guess =
                    guesses.filter(|(guess, _)| guess.eq_ignore_ascii_case(&plain)).map(|(_, meant)| meant).next();
                guess.or(known.iter().copied().find(is_start_of)).map(|meant| (meant.to_owned(), false))
            }
        }
    };
    let is_wrong = |name: &&String| !known.contains(&name.as_str()) && !is_whole_mcp_name(name);
    // A name that is spelt out elsewhere in the list, for another agent's sake, does no harm.
    let is_needed = |(meant, _): &(String, bool)| !names.contains(meant);
    let wrong = names.iter().filter(is_wrong).find_map(|name| Some((name, correction(name).filter(is_needed)?)));
    let Some((name, (_, is_certain))) = wrong else {
        let cause = format!("Claude Code {CLIENT_VERSION} sends no such name");
        return (!is_alive).then_some(Fault { severity: Severity::Warning, is_partial: false, cause, meant: None });
    };
    let corrected = |name: &String| {
        Some(name).filter(is_wrong).and_then(|name| correction(name)).map_or(name.clone(), |(meant, _)| meant)
    };
    let meant = names.iter().map(corrected).collect::<Vec<_>>().join("|");
    let cause = format!("names are compared exactly, and there is no `{name}`");
    Some(Fault {
        severity: if is_certain { Severity::Error } else { Severity::Warning },
        is_partial: is_alive,
        cause,
        meant: Some((meant, is_certain)),
    })
}

/// The names that a broken pattern mentions are what it was meant to match.
fn in_pattern(subject: &Subject, known: &[&str], cause: String) -> Fault {
    let text = &subject.hook.registration.matcher.text;
    let outside_arguments: String = text
        .split('|')
        .map(|part| regex!(r"^.*?\w(?=\()").find(part).map_or(part, |found| found.capture()))
        .collect::<Vec<_>>()
        .join("|");
    let words = regex!(r"[A-Za-z_]+").find_all(&outside_arguments).map(|found| found.capture());
    let mut names: Vec<&str> =
        words.filter_map(|word| known.iter().copied().find(|name| name.eq_ignore_ascii_case(word))).collect();
    names.dedup();
    let has_arguments = outside_arguments != *text || text.contains([':', '=', '/']) && !text.starts_with('/');
    let meant = match () {
        _ if text.contains(MCP_PREFIX) => {
            Some((text.replace(".*", "*").replace('*', ".*").replace([',', ' '], "|").replace("||", "|"), false))
        }
        _ if text.trim().chars().all(|c| c == '*') => Some(("*".to_owned(), true)),
        // Without its arguments the hook runs for every call of the tool, which it may not expect.
        _ => (!names.is_empty()).then(|| (names.join("|"), !has_arguments)),
    };
    let is_about_paths = regex!(r"\.\w+\$?$|/").is_in(text) && names.is_empty();
    let cause = if subject.event.is_about_a_tool() && (has_arguments || is_about_paths) {
        "a matcher sees only the tool's name; filter commands and paths with `if`".to_owned()
    } else {
        cause
    };
    Fault { severity: Severity::Error, is_partial: false, cause, meant: meant.filter(|(meant, _)| meant != text) }
}
