use crate::checks::Example::{Handler, With};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::Finding;
use crate::json::edit::Edit;
use crate::protocol::handler::Action;
use crate::regex;
use crate::shell::interpreter::{self, Input};

const SCRIPT: &[(&str, &str)] = &[(".claude/hooks/stop.sh", "true")];

pub static RULE: Rule = Rule {
    id: "exec-form",
    explanation: "Shell syntax in a handler that has `args`, where no shell reads it.

With `args`, even an empty list, `command` is one program and each argument is passed as it is. Only exact
`${CLAUDE_PROJECT_DIR}`, `${CLAUDE_PLUGIN_ROOT}` and `${CLAUDE_PLUGIN_DATA}` are replaced. Quotes, `~`, `$HOME` and operators stay.",
    check: Check::Hook(check),
    bad: &[
        With(&Handler("Stop", r#"{"type": "command", "command": "bash", "args": ["$CLAUDE_PROJECT_DIR/.claude/hooks/stop.sh"]}"#), SCRIPT),
        With(&Handler("Stop", r#"{"type": "command", "command": "bash -e", "args": ["'${CLAUDE_PROJECT_DIR}/.claude/hooks/stop.sh'"]}"#), SCRIPT),
        Handler("Stop", r#"{"type": "command", "command": "date", "args": [">>", "stops.log"]}"#),
        Handler("Stop", r#"{"type": "command", "command": "~/bin/stop", "args": []}"#),
    ],
    good: &[
        With(&Handler("Stop", r#"{"type": "command", "command": "bash", "args": ["${CLAUDE_PROJECT_DIR}/.claude/hooks/stop.sh"]}"#), SCRIPT),
        Handler("Stop", r#"{"type": "command", "command": "sh", "args": ["-c", "test -d \"$HOME\""]}"#),
    ],
};

fn check(subject: &Subject) -> Option<Finding> {
    let hook = subject.hook;
    let Action::Exec { program, args } = &hook.handler().action else { return None };
    let broken = |location, cause: &str| Finding::error(location, subject.consequence()).label(cause);
    let is_path =
        subject.analysis.scripts().next().is_some_and(|(_, script)| subject.workspace.disk.exists(&script.path));
    if program.trim().contains(' ')
        && !is_path
        && (!program.contains(['/', '\\']) || !program.split(' ').next()?.contains(['/', '\\']))
    {
        let words: Vec<&str> = program.split_whitespace().chain(args.iter().map(String::as_str)).collect();
        let edits =
            [hook.edit_field("command", Some(words[0].into())), hook.edit_field("args", Some(words[1..].into()))];
        let finding = broken(hook.location(), "with `args`, all of this is one program's name")
            .advice("move the other words into `args`");
        return Some(finding.safe_fix(edits.into_iter().flatten().filter(|_| !program.contains(['"', '\'']))));
    }
    let words: Vec<&String> = [program].into_iter().chain(args).collect();
    let code_at = interpreter::input_of(&words)
        .and_then(|(_, input)| if let Input::Inline(at) = input { Some(at) } else { None });
    words.iter().enumerate().take(code_at.unwrap_or(words.len())).find_map(|(index, word)| {
        let at = index
            .checked_sub(1)
            .map_or(hook.field_at("command"), |index| hook.field_at("args").with_trailing_token(index));
        let fault = |cause: &str, advice: &str, mended: Option<String>| {
            let edit = mended.and_then(|word| hook.file.edit(Edit::Replace(at.clone(), word.into())));
            Some(broken(hook.file.location(&at), cause).advice(advice).safe_fix(edit))
        };
        if regex!(r#"^["'].*[/\\].*["']|^["']\$\{?CLAUDE_"#).is_in(word) {
            fault(
                "no shell removes these quotes",
                "remove them; a space needs none here",
                Some(word.replace(['"', '\''], "")),
            )
        } else if let Some(found) = regex!(r"\$(CLAUDE_(?:PROJECT_DIR|PLUGIN_ROOT|PLUGIN_DATA))").find(word) {
            let name = found.capture();
            fault(
                "here the variable is replaced only when it has braces",
                "add the braces",
                Some(word.replace(&format!("${name}"), &format!("${{{name}}}"))),
            )
        } else if regex!(r"^~/|^\$\{?(HOME|PWD)\b|^%\w+%|^\$\{CLAUDE_\w+:").is_in(word) {
            fault("no shell expands this", "write the path out, or drop `args` and use one quoted command", None)
        } else if regex!(r"^(\||\|\||&&|2?>>?|2>&1|2>/dev/null)$").is_in(word) {
            fault("no shell reads this operator", "drop `args` and write one command", None)
        } else {
            None
        }
    })
}
