use crate::checks::Example::{Command, With};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity};
use crate::host::paths;
use crate::protocol::launch::{PLACEHOLDERS, PROJECT_DIR};
use crate::shell::{Dialect, Part, PartKind};

const SCRIPT: &[(&str, &str)] = &[(".claude/hooks/stop.sh", "true")];

pub static RULE: Rule = Rule {
    id: "unquoted-path",
    explanation: "A folder variable outside quotes, which splits at a space in the path.

It is an error where the path has a space today, and a warning in a file that others share, since theirs may.
The hook then fails silently, or with `python3` and `sh` exits 2 and blocks every call.",
    check: Check::Hook(check),
    bad: &[
        With(&Command("Stop", "bash $CLAUDE_PROJECT_DIR/.claude/hooks/stop.sh"), SCRIPT),
        Command("Stop", "cd ${CLAUDE_PROJECT_DIR} && true"),
    ],
    good: &[
        With(&Command("Stop", "bash \"$CLAUDE_PROJECT_DIR\"/.claude/hooks/stop.sh"), SCRIPT),
        With(&Command("Stop", "top=$CLAUDE_PROJECT_DIR; bash \"$top/.claude/hooks/stop.sh\""), SCRIPT),
    ],
};

fn check(subject: &Subject) -> Option<Finding> {
    let code = subject
        .analysis
        .codes
        .first()
        .filter(|code| code.source().is_none() && code.language.dialect() == Some(Dialect::Bash))?;
    let name_of = |part: &Part| match &part.kind {
        PartKind::Variable { name, .. } if !part.quoted && PLACEHOLDERS.contains(&name.as_str()) => Some(name.clone()),
        _ => None,
    };
    let commands = code.script().commands.iter().filter(|command| !command.is("[[") && !command.is("echo"));
    let mut bare: Vec<&Part> = commands
        .flat_map(|command| &command.words)
        .flat_map(|word| &word.parts)
        .filter(|part| name_of(part).is_some())
        .collect();
    bare.sort_by_key(|part| part.span.start);
    let first = bare.first()?;
    let folder = match subject.hook.plugin() {
        Some(plugin) if name_of(first)? != PROJECT_DIR => &plugin.folders.root,
        _ => &subject.workspace.project,
    };
    let (severity, message) = match paths::text(folder).contains(char::is_whitespace) {
        true => (Severity::Error, format!("the path splits at its space, so {}", subject.consequence())),
        false if subject.is_shared() => {
            (Severity::Warning, "this hook breaks for anyone whose path has a space in it".to_owned())
        }
        false => (Severity::Info, "this hook breaks if the path ever has a space in it".to_owned()),
    };
    let quoted = bare.iter().map(|part| (part.span.clone(), format!("\"{}\"", &code.text()[part.span.clone()])));
    let finding = Finding::new(severity, code.location(first.span.clone()), message).label("not in quotes");
    Some(finding.advice("put it in double quotes").safe_fix(code.edits(quoted.collect())))
}
