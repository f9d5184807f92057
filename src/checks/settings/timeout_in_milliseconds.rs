use crate::checks::Example::Handler;
use crate::checks::{Check, Rule, Subject};
use crate::diagnostic::{Finding, Severity};

pub static RULE: Rule = Rule {
    id: "timeout-in-milliseconds",
    explanation: "A `timeout` of 1000 or more, which was probably meant as milliseconds.

It counts seconds. With `5000`, a hook that gets stuck holds up the session for 83 minutes. A whole number of minutes
that is no round number of milliseconds, such as `3600`, is taken as meant.",
    check: Check::Hook(check),
    bad: &[Handler("Stop", r#"{"type": "command", "command": "true", "timeout": 5000}"#)],
    good: &[
        Handler("Stop", r#"{"type": "command", "command": "true", "timeout": 5}"#),
        Handler("Stop", r#"{"type": "command", "command": "true", "timeout": 1800}"#),
    ],
};

fn check(Subject { hook, .. }: &Subject) -> Option<Finding> {
    let seconds = hook.handler().timeout?.as_secs();
    if seconds < 1000 || (seconds % 60 == 0 && seconds % 500 != 0) {
        return None;
    }
    let severity = if hook.handler().is_async { Severity::Info } else { Severity::Warning };
    let meant = seconds.div_ceil(1000);
    let finding = Finding::new(
        severity,
        hook.field_location("timeout"),
        format!("if this hook gets stuck, the client waits {} minutes for it", seconds / 60),
    );
    Some(
        finding
            .label("this counts seconds")
            .advice(format!("write {meant}"))
            .fix(hook.edit_field("timeout", Some(meant.into()))),
    )
}
