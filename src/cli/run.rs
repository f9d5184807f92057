//! `hookkit run`

use std::io::{self, IsTerminal, Read};

use super::{Exit, add, terminal};
use crate::recipes::{self, Recipe};
use crate::workspace::Scope;

#[derive(clap::Args)]
pub struct Args {
    #[arg(value_name = "ID", value_parser = add::recipe_parser())]
    recipe: &'static Recipe,
    /// Where it is installed; a project's hookkit.toml cannot loosen a guard of the user's
    #[arg(long, default_value = "project")]
    scope: Scope,
}

pub fn run(args: &Args) -> Exit {
    let mut payload = Vec::new();
    let read = if io::stdin().is_terminal() {
        Err(io::Error::other("no payload was given on stdin"))
    } else {
        io::stdin().read_to_end(&mut payload)
    };
    terminal::print(&recipes::run::respond(args.recipe, read.map(|_| payload), args.scope == Scope::User));
    Exit::Clean
}
