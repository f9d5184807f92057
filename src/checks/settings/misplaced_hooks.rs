use super::edits::{consequence, move_groups};
use crate::checks::Example::{Command, Files, Settings};
use crate::checks::{Check, Rule};
use crate::diagnostic::Finding;
use crate::protocol::event::Event;
use crate::protocol::registration::{Defect, DefectKind, Loss};
use crate::protocol::settings::FileKind;
use crate::workspace::HookFile;

pub static RULE: Rule = Rule {
    id: "misplaced-hooks",
    explanation: "An event or a group of hooks outside its place.

Events belong directly under the top-level `hooks` key. Anywhere else they never run. When the client finds a guard
event or a bare group elsewhere, even parked under a key such as `_disabled`, it ignores the whole file.",
    check: Check::File(check),
    bad: &[
        Settings(r#"{"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}"#),
        Settings(r#"{"Hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]}}"#),
        Settings(r#"{"hooks": {"hooks": {"PreToolUse": [{"hooks": [{"type": "command", "command": "true"}]}]}}}"#),
        Settings(r#"{"_parked": [{"hooks": [{"type": "command", "command": "true"}]}]}"#),
        Files(&[
            (".claude-plugin/plugin.json", r#"{"name": "demo"}"#),
            ("hooks/hooks.json", r#"{"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}"#),
        ]),
    ],
    good: &[
        Command("Stop", "true"),
        Settings(r#"{"_parked": {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}}"#),
    ],
};

fn check(file: &HookFile) -> Vec<Finding> {
    let finding = |defect: &Defect| {
        let event = defect.at.last().and_then(|key| Event::named(&key.decoded()));
        let message = if defect.loss == Loss::File { consequence(file, defect.loss) } else { "these hooks never run" };
        let finding = Finding::error(file.key_location(&defect.at), message);
        // Under any other key it was probably put aside on purpose, and must not be woken.
        let wrapper = defect.at.parent().map(|parent| parent.as_str().to_lowercase()).unwrap_or_default();
        let was_meant_to_run =
            wrapper.is_empty() || wrapper == "/hooks/hooks" || strsim::damerau_levenshtein(&wrapper, "/hooks") <= 1;
        match event {
            Some(event) if was_meant_to_run && file.kind != FileKind::PluginManifest => {
                let finding =
                    finding.label("an event must stand directly under the top-level `hooks`").advice("move it there");
                finding.safe_fix(move_groups(file, &defect.at, event.name))
            }
            _ => finding
                .label("the client takes this for a guard that has slipped out of place")
                .advice("move it under its event in `hooks`, or to another file"),
        }
    };
    file.loaded.defects.iter().filter(|defect| matches!(defect.kind, DefectKind::Misplaced)).map(finding).collect()
}
