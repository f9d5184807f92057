use crate::checks::Example::{Command, Script};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{FileEdit, Finding, Severity};
use crate::protocol::output::Output;
use crate::regex;
use crate::replay::Purpose;
use crate::shell::interpreter::Language;

pub static RULE: Rule = Rule {
    id: "output-not-json",
    explanation: "An answer that looks like JSON but is not, so that it is dropped.

The usual causes are printing an object without serialising it, and pasting text into a JSON string by hand, which
breaks at the first quote or line break. Let `jq`, `json.dumps` or `JSON.stringify` write it.",
    check: Check::Symptom(check),
    bad: &[
        Script(
            "UserPromptSubmit",
            "note.sh",
            "prompt=$(jq -r .prompt)\necho \"{\\\"systemMessage\\\": \\\"Got $prompt\\\"}\"",
        ),
        Script("Stop", "stop.py", "import json\nprint({'systemMessage': 'Done'})"),
        Script("Stop", "stop.js", "const answer = { systemMessage: 'Done' };\nconsole.log(answer);"),
        Command("Stop", "echo '{\"systemMessage\": \"Done\"'"),
        Command("Stop", "echo '[{\"systemMessage\": \"Done\"}]'"),
    ],
    good: &[Script("UserPromptSubmit", "note.sh", "jq '{systemMessage: \"Got \\(.prompt)\"}'")],
};

fn check(subject: &Subject) -> Option<Finding> {
    subject.runs().find_map(|run| {
        let cause = match &run.reading.output {
            Output::Unparsable(error) => error.message.as_str(),
            Output::Text(text) if text == "[object Object]" => "the object was not serialised",
            Output::Text(text)
                if regex!(r#"^[\["]?\s*\{\s*\\?["']?(hookSpecificOutput|decision|systemMessage|continue)\b"#)
                    .is_in(text.get(..60).unwrap_or(text)) =>
            {
                "it is not one whole object"
            }
            _ => return None,
        };
        let when = if run.probe.purpose == Purpose::Awkward { " when the input has quotes or line breaks" } else { "" };
        let key = regex!(r"[A-Za-z]{6,}").find(&run.capture.stdout).map_or("", |found| found.capture());
        let finding = subject.finding_at(
            key,
            Severity::Error,
            run,
            format!("this hook's answer is not valid JSON{when}, so it is dropped"),
        );
        Some(
            finding
                .label(cause)
                .advice("let a JSON library or jq write it")
                .fix(serialised(subject, &run.capture.stdout)),
        )
    })
}

/// Wraps the only statement that prints an object as it is.
fn serialised(subject: &Subject, stdout: &str) -> Vec<FileEdit> {
    let edits = subject.analysis.codes.iter().find_map(|code| {
        let (pattern, wrapper) = match code.language {
            _ if stdout.contains("{\"") => {
                let comma =
                    regex!(r#"(?:"|\})(,) *\}"#).find(code.bare()).filter(|_| regex!(r",\s*\}").is_in(stdout))?;
                return Some(code.edit(comma.capture_span(), ""));
            }
            Language::Python if regex!(r"^import .*\bjson\b").is_in(code.bare()) => {
                (regex!(r"^\s*print\((\{.*\}|\w+)\)\s*$"), "json.dumps")
            }
            Language::JavaScript => (regex!(r"^\s*console\.log\((\{.*\}|\w+)\);?\s*$"), "JSON.stringify"),
            _ => return None,
        };
        let [found] = &pattern.find_all(code.bare()).collect::<Vec<_>>()[..] else { return None };
        Some(code.edit(found.capture_span(), format!("{wrapper}({})", &code.text()[found.capture_span()])))
    });
    edits.unwrap_or_default()
}
