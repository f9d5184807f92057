use crate::checks::Example::Files;
use crate::checks::{Check, Context, Rule};
use crate::config::Problem;
use crate::diagnostic::Finding;

pub static RULE: Rule = Rule {
    id: "invalid-config",
    explanation: "A `hookkit.toml` that is broken, or has a key that this version does not know.

The recipes go on with their defaults in place of what they cannot read, so your own patterns would not apply.",
    check: Check::Workspace(check),
    bad: &[
        Files(&[(".claude/hookkit.toml", "[recipes.protect-files]\nprotect = \"migrations/\"")]),
        Files(&[("~/.claude/hookkit.toml", "[recipes.protect-files]\nprotects = []")]),
    ],
    good: &[Files(&[(".claude/hookkit.toml", "[recipes.protect-files]\nprotect = [\"migrations/\"]")])],
};

fn check(context: &Context) -> Vec<Finding> {
    let finding = |Problem { location, message, voids_file }: &Problem| match voids_file {
        true => {
            Finding::error(location.clone(), "hookkit uses its defaults in place of this whole file").label(message)
        }
        false => Finding::warning(location.clone(), "this option has no effect").label(message),
    };
    context.config_problems.iter().map(finding).collect()
}
