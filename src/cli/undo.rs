//! `hookkit undo`

use anyhow::Result;

use super::changes::Consent;
use super::{Exit, Here, terminal};
use crate::plan::journal::Journal;
use crate::plan::undo::Undo;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    consent: Consent,
}

pub fn run(here: &Here, args: &Args) -> Result<Exit> {
    let journal = Journal::of(&here.host)?;
    let Some(undo) = Undo::latest(&journal, &here.cwd)? else {
        terminal::print("Nothing to undo here.\n");
        return Ok(Exit::Clean);
    };
    // The command itself says what is wanted, so a script need not confirm it.
    let consent = Consent { yes: args.consent.yes || !terminal::is_interactive(), ..args.consent };
    if consent.approves(here, &undo.plan)? {
        undo.apply(&journal)?;
        terminal::print(&format!("Took back the last `{}`.\n", undo.command));
    }
    Ok(Exit::Clean)
}
