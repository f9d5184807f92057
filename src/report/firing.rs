//! The report of `fire`.

use console::style;
use serde_json::json;

use super::text::{row, some_of};
use super::{HookSummary, Isolation, Viewpoint, printable};
use crate::protocol::event::Event;
use crate::protocol::reading::Decision;
use crate::replay::fire::{Fate, Firing};
use crate::workspace::{Hook, Workspace};

pub struct FiringReport<'a> {
    pub workspace: &'a Workspace,
    pub event: &'static Event,
    pub firing: Firing<'a>,
    pub isolation: Isolation,
}

/// Long output is cut for the terminal.
fn clipped(text: &str) -> String {
    const MAX_LINES: usize = 12;
    const MAX_BYTES: usize = 2_000;
    // With a margin, so that a secret at the cut is still recognised.
    let text = printable(text[..text.floor_char_boundary(2 * MAX_BYTES)].trim_end());
    let kept: Vec<&str> = text[..text.floor_char_boundary(MAX_BYTES)].lines().take(MAX_LINES).collect();
    let is_cut = text.len() > MAX_BYTES || text.lines().count() > MAX_LINES;
    kept.into_iter().chain(is_cut.then_some("…")).collect::<Vec<_>>().join(&format!("\n{:12}", ""))
}

impl FiringReport<'_> {
    fn rejected_files(&self, name: impl Fn(&std::path::Path) -> String) -> Vec<String> {
        self.workspace.files.iter().filter(|file| file.is_rejected()).map(|file| name(&file.path)).collect()
    }

    fn written(&self) -> Vec<String> {
        self.firing.written.iter().map(|path| self.workspace.short(path)).collect()
    }

    pub fn text(&self, viewpoint: &Viewpoint) -> String {
        let Firing { probe, hooks, outcome, .. } = &self.firing;
        let described = probe.describe(self.event);
        let mut text = row(
            "Event",
            &if described.starts_with(self.event.name) { described } else { format!("{} {described}", self.event) },
        );
        text += &row("Isolation", &self.isolation.describe());
        let rejected = self.rejected_files(|path| viewpoint.for_people(path));
        text.extend(rejected.iter().map(|file| row("Rejected", &format!("{file}; `hookkit check` says why"))));
        text.push('\n');
        text.extend(hooks.iter().map(|(hook, fate)| self.hook_lines(hook, fate)));
        text.push_str(if hooks.is_empty() { "No hook is registered for this event.\n\n" } else { "\n" });

        let decision = match outcome.decision {
            Decision::None => "none: the hooks leave it to the client",
            Decision::Allow => "allow: approved without asking",
            Decision::Ask => "ask: the user is asked, and a headless run refuses",
            Decision::Defer => "defer: a headless run ends with the call pending",
            Decision::Block => "block",
            Decision::Stop => "stop: the turn ends",
        };
        let doubt =
            if self.firing.is_inconclusive() { " (inconclusive: not every hook's real answer is known)" } else { "" };
        text += &row("Decision", &format!("{decision}{doubt}"));
        text.extend(outcome.to_model.iter().map(|said| row("To Claude", &clipped(said))));
        text.extend(outcome.to_user.iter().map(|said| row("To the user", &clipped(said))));
        text.extend(outcome.updated_input.iter().map(|input| row("New input", &clipped(&input.to_string()))));
        text.extend(
            Some(self.written()).filter(|files| !files.is_empty()).map(|files| row("Would write", &some_of(&files))),
        );
        text
    }

    fn hook_lines(&self, hook: &Hook, fate: &Fate) -> String {
        let summary = HookSummary::of(self.workspace, hook);
        let (verb, details) = match fate {
            Fate::Skipped(why) => (style("skipped    ").dim(), vec![why.to_string()]),
            Fate::NotReplayed(why) => (style("would run  ").yellow(), vec![(*why).to_owned()]),
            Fate::Ran(run) => {
                let result = format!(
                    "{} -> {} ({} ms)",
                    run.describe_ending(),
                    run.describe_effect(),
                    run.capture.elapsed.as_millis()
                );
                let streams = [("stdout", &run.capture.stdout), ("stderr", &run.capture.stderr)];
                let said = streams
                    .into_iter()
                    .filter(|(_, text)| !text.trim().is_empty())
                    .map(|(name, text)| format!("{name}: {text}"));
                (
                    style("ran        ").green(),
                    [result].into_iter().chain(said).chain(run.interference.clone()).collect(),
                )
            }
        };
        let heading = format!(
            "{verb} {} {} {}\n",
            style(printable(&summary.name)).bold(),
            printable(&summary.trigger()),
            style(format!("[{}]", printable(&summary.source))).dim()
        );
        details.iter().fold(heading, |text, detail| format!("{text}{:12}{}\n", "", clipped(detail)))
    }

    pub fn json(&self, viewpoint: &Viewpoint) -> String {
        const MAX_STREAM_BYTES: usize = 1 << 16;
        let handler = |(hook, fate): &(&Hook, Fate)| {
            let HookSummary { name, command, matcher, kind, source, file, .. } = HookSummary::of(self.workspace, hook);
            let mut value = json!({"name": name, "type": kind, "command": command, "matcher": matcher, "source": source,
                "file": viewpoint.for_programs(&file)});
            let head = |text: &str| text[..text.floor_char_boundary(MAX_STREAM_BYTES)].to_owned();
            let details = match fate {
                Fate::Skipped(why) => json!({"status": "skipped", "reason": why.to_string()}),
                Fate::NotReplayed(why) => json!({"status": "not-replayed", "reason": why}),
                Fate::Ran(run) => {
                    json!({"status": "ran", "ending": run.describe_ending(), "exit_code": run.capture.exit_code(),
                    "ms": run.capture.elapsed.as_millis() as u64, "decision": run.reading.decision,
                    "stdout": head(&run.capture.stdout), "stderr": head(&run.capture.stderr), "reason": run.interference})
                }
            };
            json_patch::merge(&mut value, &details);
            value
        };
        let outcome = &self.firing.outcome;
        super::json::finish(json!({
            "version": super::json::VERSION,
            "event": self.event.name,
            "isolation": self.isolation.tier,
            "ran": self.firing.started(),
            "decision": outcome.decision,
            "inconclusive": self.firing.is_inconclusive(),
            "to_model": outcome.to_model,
            "to_user": outcome.to_user,
            "updated_input": outcome.updated_input,
            "handlers": self.firing.hooks.iter().map(handler).collect::<Vec<_>>(),
            "rejected_files": self.rejected_files(|path| viewpoint.for_programs(path)),
            "wrote": self.written(),
        }))
    }
}
