//! Printing, asking and showing progress. With no terminal nothing prompts.

use std::io::{self, IsTerminal, Write};

use anyhow::Result;
use console::Term;
use dialoguer::Confirm;
use dialoguer::theme::ColorfulTheme;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::doctor::Progress;
use crate::host::interrupt::{self, Interrupted};
use crate::workspace::Hook;

/// A reader that has gone away, as `head` does, is no error.
pub fn print(text: &str) {
    _ = io::stdout().lock().write_all(text.as_bytes());
}

pub fn note(text: &str) {
    _ = io::stderr().lock().write_all(text.as_bytes());
}

pub fn is_interactive() -> bool {
    io::stdin().is_terminal() && io::stderr().is_terminal()
}

pub fn width() -> usize {
    Term::stdout().size_checked().map_or(140, |(_, columns)| usize::from(columns))
}

/// Runs a prompt. Esc and Ctrl-C end the command, with the cursor shown again.
pub fn ask<T>(prompt: impl FnOnce(&ColorfulTheme) -> dialoguer::Result<Option<T>>) -> Result<T> {
    interrupt::defer();
    let answer = prompt(&ColorfulTheme::default());
    _ = Term::stderr().show_cursor();
    match answer {
        Ok(Some(answer)) => Ok(answer),
        Err(dialoguer::Error::IO(error)) if error.kind() != io::ErrorKind::Interrupted => Err(error.into()),
        _ => Err(Interrupted.into()),
    }
}

pub fn confirm(question: &str, default: bool) -> Result<bool> {
    ask(|theme| Confirm::with_theme(theme).with_prompt(question).default(default).interact_opt())
}

/// It draws only on a terminal.
pub struct Bar(ProgressBar);

impl Bar {
    pub fn new() -> Bar {
        let style = ProgressStyle::with_template("{spinner} Replaying {bar:20} {pos}/{len} {wide_msg}")
            .expect("the template is valid");
        Bar(ProgressBar::with_draw_target(None, ProgressDrawTarget::stderr()).with_style(style))
    }
}

impl Progress for Bar {
    fn start(&self, hooks: usize) {
        self.0.reset();
        self.0.set_length(hooks as u64);
        self.0.enable_steady_tick(std::time::Duration::from_millis(100));
    }

    fn advance(&self, finished: &Hook) {
        self.0.set_message(finished.event().name);
        self.0.inc(1);
    }

    fn finish(&self) {
        self.0.finish_and_clear();
    }
}
