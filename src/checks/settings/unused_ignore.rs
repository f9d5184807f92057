use crate::checks::Example::{Files, Handler, With};
use crate::checks::{Check, Rule};

pub static RULE: Rule = Rule {
    id: "unused-ignore",
    explanation: "An `[[ignore]]` in `hookkit.toml` that silences nothing.

Its rule does not exist, or no longer finds anything. Left in place, it would hide the next real fault of that kind.",
    check: Check::Last,
    bad: &[
        Files(&[(".claude/hookkit.toml", "[[ignore]]\nrule = \"timeout-in-milliseconds\"")]),
        Files(&[(".claude/hookkit.toml", "[[ignore]]\nrule = \"no-such-rule\"")]),
    ],
    good: &[With(
        &Handler("Stop", r#"{"type": "command", "command": "true", "timeout": 3000}"#),
        &[(".claude/hookkit.toml", "[[ignore]]\nrule = \"timeout-in-milliseconds\"\nhook = \"true\"")],
    )],
};
