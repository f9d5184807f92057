use crate::checks::Example::Script;
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity};
use crate::regex;
use crate::shell::interpreter::Language;

pub static RULE: Rule = Rule {
    id: "output-by-path",
    explanation: "A hook that opens `/dev/stderr` or `/dev/stdout`, which fails.

The client passes sockets, which cannot be opened by name. The message is lost, and under `set -e`, Python or Node the
hook ends with exit code 1 before it can block.",
    check: Check::Hook(check),
    bad: &[
        Script("Stop", "stop.sh", "[ -d \"$CLAUDE_PROJECT_DIR\" ] || echo 'No project' > /dev/stderr"),
        Script("Stop", "stop.py", "import os\nif not os.getcwd():\n    open('/dev/stderr', 'w').write('No folder')"),
    ],
    good: &[
        Script("Stop", "stop.sh", "[ -d \"$CLAUDE_PROJECT_DIR\" ] || echo 'No project' >&2"),
        Script("Stop", "stop.sh", "awk 'NR < 0 { print > \"/dev/stderr\" }'"),
    ],
};

fn descriptor(path: &str) -> Option<char> {
    match path {
        "/dev/stdout" | "/dev/fd/1" => Some('1'),
        "/dev/stderr" | "/dev/fd/2" => Some('2'),
        _ => None,
    }
}

fn check(subject: &Subject) -> Option<Finding> {
    subject
        .analysis
        .codes
        .iter()
        .filter(|code| code.text().contains("/dev/std") || code.text().contains("/dev/fd/"))
        .find_map(|code| {
            let places: Vec<_> = match code.language {
                Language::Sh | Language::Bash => (code.script().commands.iter())
                    .flat_map(|command| command.redirects.iter().map(move |redirect| (command, redirect)))
                    .filter_map(|(command, redirect)| {
                        let target = descriptor(&redirect.target.literal()?)
                            .filter(|&it| redirect.writes_file() && (it == '2' || !command.place.stdout_captured))?;
                        Some((
                            redirect.span.clone(),
                            format!("{}>&{target}", redirect.descriptor.map(|it| it.to_string()).unwrap_or_default()),
                        ))
                    })
                    .collect(),
                _ => (code.literals().iter())
                    .filter(|literal| {
                        regex!(r"(open|File\w*)\( *$")
                            .is_in(&code.text()[code.line_at(literal.span.start).start..literal.span.start])
                    })
                    .filter_map(|literal| Some((literal.span.clone(), descriptor(&literal.text)?.to_string())))
                    .collect(),
            };
            let (severity, message) = match subject.can_refuse() {
                true => (Severity::Error, "this message is lost, and the hook may fail before it can block"),
                false => (Severity::Warning, "this message is lost"),
            };
            let finding = Finding::new(severity, code.location(places.first()?.0.clone()), message)
                .label("Claude Code passes a socket, which cannot be opened by name");
            let can_fix = matches!(code.language, Language::Sh | Language::Bash | Language::JavaScript);
            Some(finding.advice("write to the descriptor, as with >&2").safe_fix(if can_fix {
                code.edits(places)
            } else {
                Vec::new()
            }))
        })
}
