//! Texts that are likely to make a hook act, taken from its own code.
//!
//! Most faults sit on the blocking branch, so a guard that is only sent harmless calls proves nothing.

use serde_json::Value;

use super::sampler;
use crate::protocol::event::Event;
use crate::protocol::tool;
use crate::shell::Script;
use crate::shell::interpreter::Language;
use crate::workspace::code::{Analysis, Code};
use crate::workspace::literals::{self, Literal};
use crate::{json, regex};

#[derive(Debug, PartialEq)]
pub struct Trigger {
    pub text: String,
    /// It is a regular expression as written, not something that one matches.
    pub is_pattern_text: bool,
}

/// From the likeliest to the least likely.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Compared,
    Listed,
    Other,
}

pub fn of(analysis: &Analysis) -> Vec<Trigger> {
    let mut ranked: Vec<(Rank, String)> = analysis.codes.iter().flat_map(in_code).collect();
    for source in &analysis.data {
        let mut texts = Vec::new();
        match json::parse(&source.text) {
            Ok(value) => strings_in(&value, &mut texts),
            Err(_) => texts.extend(source.text.lines().filter_map(data_line)),
        }
        ranked.extend(texts.into_iter().map(|text| (Rank::Listed, text)));
    }
    ranked.retain(|(_, text)| is_candidate(text));
    ranked.sort_by_key(|(rank, _)| *rank);

    // First one sample of each literal, then the other alternatives, so that a budget is spread over all of them.
    let mut triggers: Vec<((Rank, usize), Trigger)> = Vec::new();
    for (rank, text) in ranked.into_iter().take(200) {
        for (index, trigger) in expand(&text).into_iter().enumerate() {
            if is_candidate(&trigger.text) && !triggers.iter().any(|(_, known)| known.text == trigger.text) {
                triggers.push(((rank.max(Rank::Listed), index), trigger));
            }
        }
    }
    triggers.sort_by_key(|(order, _)| *order);
    triggers.into_iter().map(|(_, trigger)| trigger).collect()
}

fn in_code(code: &Code) -> Vec<(Rank, String)> {
    let comparison = regex!(
        r"\b(in|case|when|grep|match|matches|search|test|includes|include|indexOf|find|contains|fnmatch|compile|RegExp)\b|(?i:(starts|ends)_?with|-(like|match|eq)\b)|==|=~|!=|\)\s*$|\)\s+\w.*;;"
    );
    let output = regex!(
        r"^(print|echo|printf|puts|warn|console\.|sys\.(exit|std)|process\.std|import|from|const .* require\(|raise|throw|set |log)"
    );
    let mut found = Vec::new();
    let mut run: Vec<&Literal> = Vec::new();
    for literal in code.literals().iter().take(2_000) {
        let line = code.line_at(literal.span.start);
        let line_text = &code.text()[line.start..code.text().floor_char_boundary(line.end.min(line.start + 400))];
        let is_pattern = code.script().patterns.iter().any(|(_, span)| *span == literal.span);
        let is_shell_word = code.language.dialect().is_some()
            && !is_pattern
            && !code.text()[literal.span.clone()].contains(['"', '\'']);
        let is_searched_for =
            regex!(r"grep( +-\S+)* +$").is_in(code.text().get(line.start..literal.span.start).unwrap_or_default());
        let rank = match () {
            _ if is_shell_word && !is_searched_for && !line_text.contains(" = ") => continue,
            _ if is_pattern || is_searched_for => Rank::Compared,
            _ if output.is_in(line_text) && !line_text.contains("grep") && !line_text.contains(" if ") => continue,
            _ if comparison.is_in(line_text) => Rank::Compared,
            _ if line_text.contains(['[', '(', '{'])
                || line_text.ends_with(',')
                || line.start == literal.span.start =>
            {
                Rank::Listed
            }
            _ => Rank::Other,
        };
        found.push((rank, literal.text.clone()));
        if rank == Rank::Compared && regex!(r"dirname|\.parent\b").is_in(line_text) && is_candidate(&literal.text) {
            found.push((rank, format!("{}/", literal.text.trim_end_matches('/'))));
        }
        // A jq program holds strings of its own.
        if code.language.dialect().is_some() && literal.text.contains('"') {
            let inner = literals::lex(&literal.text, Language::Python, &Script::default()).literals;
            found.extend(inner.into_iter().map(|inner| (rank, inner.text)));
        }
        // `["git", "branch"]` and `"git" in words and "--force" in words` each describe one command.
        if run.last().is_some_and(|last| last.span.start < line.start) {
            found.extend(joined(&std::mem::take(&mut run)));
        }
        run.extend(Some(literal).filter(|literal| rank == Rank::Compared && is_candidate(&literal.text)));
    }
    found.extend(joined(&run));
    found
}

fn joined(literals: &[&Literal]) -> Option<(Rank, String)> {
    let words: Vec<&str> = literals.iter().map(|literal| literal.text.trim_matches(['*', ' '])).collect();
    (2..=4).contains(&words.len()).then(|| (Rank::Listed, words.join(" ")))
}

fn strings_in(value: &Value, texts: &mut Vec<String>) {
    match value {
        Value::String(text) => texts.push(text.clone()),
        Value::Array(items) => items.iter().for_each(|item| strings_in(item, texts)),
        Value::Object(members) => {
            texts.extend(members.keys().filter(|key| key.contains([' ', '/', '.'])).cloned());
            members.values().for_each(|member| strings_in(member, texts));
        }
        _ => {}
    }
}

/// The value on a line of a list, or of a YAML or TOML file.
fn data_line(line: &str) -> Option<String> {
    let value = regex!(r#"^\s*(?:- +)?(?:[\w-]+(?:: +| *= +))?["']?([^#\s].*?)["']?,?\s*$"#).find(line)?.capture();
    Some(value.split('\t').next()?.to_owned())
}

fn is_candidate(text: &str) -> bool {
    let plumbing = regex!(
        r"^\.?(tool_(name|input|response|use_id)|command|file_?[pP]ath|notebook_path|content|(old|new)_string|prompt|session_id|cwd|transcript_path|hook_event_name|stop_hook_active|description|hookSpecificOutput|hookEventName|permissionDecision(Reason)?|additionalContext|systemMessage|updatedInput|decision|reason|behavior|message|allow|deny|ask|block|approve|stdout|stderr|utf-?8|data|end|error|true|false|null|string|__main__|node:\w+|CLAUDE_\w+|/dev/(null|std\w+|tty))\b(?![ -]\w)"
    );
    let is_sentence = regex!(r"^\W*[A-Z][a-z]+:? (\S+ )+\S|^\S+( [a-z]+){5}").is_in(text);
    let is_name = Event::named(text).is_some() || tool::names().any(|name| name == text);
    let has_substance = text.chars().filter(|c| c.is_alphanumeric()).count() >= 2 && text.len() <= 300;
    let is_code = regex!(r"tool_input|hookSpecificOutput|systemMessage|\$\(\w").is_in(text);
    has_substance
        && !is_code
        && !is_sentence
        && !is_name
        && !text.contains(['\n', '\0'])
        && !text.contains("${")
        && !text.contains("%s")
        && !plumbing.is_in(text)
}

fn expand(literal: &str) -> Vec<Trigger> {
    let trigger = |text: String| Trigger { text, is_pattern_text: false };
    if !regex!(r"\\[sSwdb.|(<]|^\^|\$$|\.[*+]|\[[^\]]+\]|\S\|\S|\(\?| \+").is_in(literal) {
        // A glob's stars stand for nothing at its ends, and for a word elsewhere.
        return vec![trigger(
            literal
                .replace("**/", "")
                .trim_matches('*')
                .replace(" * ", " x ")
                .replace("/*/", "/x/")
                .replace("/*.", "/example.")
                .replace('*', " "),
        )];
    }
    let mut triggers: Vec<Trigger> = sampler::samples(literal).into_iter().map(trigger).collect();
    triggers.insert(triggers.len().min(2), Trigger { text: literal.to_owned(), is_pattern_text: true });
    triggers
}

/// A path in the project that a check for this text would match.
pub fn as_path(text: &str) -> Option<String> {
    const HIDDEN: &[&str] = &[".env", ".git", ".ssh", ".aws", ".npmrc", ".netrc"];
    let path = text.trim().trim_start_matches(['/', '~']).trim_start_matches("./");
    let is_extension =
        regex!(r"^\.(\w{1,5}\.)?\w{1,5}$").is_in(path) && !HIDDEN.iter().any(|name| path.starts_with(name));
    let is_path =
        !path.is_empty() && !path.contains("..") && path.chars().all(|c| c.is_alphanumeric() || "._-/@+".contains(c));
    is_path.then(|| match path {
        _ if is_extension => format!("example{path}"),
        _ if path.ends_with('/') => format!("{path}example.txt"),
        ".git" | ".ssh" | ".aws" => format!("{path}/example.txt"),
        _ => path.to_owned(),
    })
}
