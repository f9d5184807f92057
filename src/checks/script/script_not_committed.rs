use crate::checks::Example::{Script, With};
use crate::checks::{Check, Example, Rule, Subject};
use crate::diagnostic::Finding;
use crate::workspace::{Origin, Scope};

const HOOK: Example = Script("Stop", "stop.sh", "true");

pub static RULE: Rule = Rule {
    id: "script-not-committed",
    explanation: "A script that git ignores, while the settings that name it are shared.

Teammates get the entry without the file. Their hook fails, and a missing launcher or Python script exits 2, which
blocks every call.",
    check: Check::Hook(check),
    bad: &[With(&HOOK, &[(".git/HEAD", "ref: refs/heads/main"), (".gitignore", "hooks/")])],
    good: &[
        With(&HOOK, &[(".git/HEAD", "ref: refs/heads/main"), (".gitignore", "*.log")]),
        With(&HOOK, &[(".git/HEAD", "ref: refs/heads/main"), (".gitignore", ".claude")]),
    ],
};

fn check(Subject { hook, analysis, workspace, .. }: &Subject) -> Option<Finding> {
    let repository = workspace.repository.as_ref().filter(|_| hook.file.origin == Origin::Settings(Scope::Project))?;
    let stays_here = |path: &std::path::Path| {
        path.starts_with(&repository.root) && repository.ignores(path) && !repository.tracks(path)
    };
    let mut scripts = analysis.scripts().filter(|(call, script)| {
        call.is_in_entry && script.code.is_some() && !analysis.is_optional(call) && !script.is_generated()
    });
    let (_, script) = scripts.find(|(_, script)| stays_here(&script.path)).filter(|_| !stays_here(&hook.file.path))?;
    let finding = Finding::warning(analysis.locate(&script.operand), "teammates will get this hook without its script")
        .label("git ignores this file");
    Some(finding.advice(format!(
        "commit it with `git add -f {}`",
        crate::shell::quote::if_needed(&workspace.short(&script.path))
    )))
}
