use crate::checks::Example::{Command, Handler, With};
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity};
use crate::protocol::event::Stage;

const SCRIPT: &[(&str, &str)] = &[(".claude/hooks/stop.sh", "true")];

pub static RULE: Rule = Rule {
    id: "relative-path",
    explanation: "A script that is named by a relative path.

Hooks start in the session's current folder, which follows Claude's `cd`. From then on the script is not found.
`CLAUDE_PROJECT_DIR` stays where the session began.",
    check: Check::Hook(check),
    bad: &[
        With(&Command("Stop", "bash .claude/hooks/stop.sh"), SCRIPT),
        With(
            &Handler("Stop", r#"{"type": "command", "command": "bash", "args": ["./.claude/hooks/stop.sh"]}"#),
            SCRIPT,
        ),
    ],
    good: &[
        With(&Command("Stop", "bash \"$CLAUDE_PROJECT_DIR/.claude/hooks/stop.sh\""), SCRIPT),
        With(&Command("Stop", "cd \"$CLAUDE_PROJECT_DIR\" && bash .claude/hooks/stop.sh"), SCRIPT),
    ],
};

fn check(subject: &Subject) -> Option<Finding> {
    let Subject { analysis, workspace, .. } = subject;
    // With no files around it, a lone settings file can only be judged by its spelling.
    let is_there = |path| workspace.disk.exists(path) || workspace.is_lone_file;
    let (_, script) = analysis
        .scripts()
        .find(|(call, script)| call.is_in_entry && script.depends_on_cwd && is_there(&script.path))?;
    let severity = if subject.event.stage == Stage::BeforeFirstPrompt { Severity::Info } else { Severity::Warning };
    let finding =
        Finding::new(severity, analysis.locate(&script.operand), "this hook stops working once Claude changes folder");
    let meant = subject.anchored(&script.path)?;
    let finding = finding.label("relative to the session's current folder").advice(format!("write \"{meant}\""));
    let evidence = subject.runs_for(crate::replay::Purpose::Subfolder).next().map(|run| run.describe());
    Some(Finding { evidence, ..finding.safe_fix(analysis.replace_path(&script.operand, &meant)) })
}
