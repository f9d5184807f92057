//! `hookkit remove`

use anyhow::Result;

use super::changes::{self, Consent};
use super::{Exit, Here, add, terminal};
use crate::install::Destination;
use crate::plan::Plan;
use crate::plan::journal::Journal;
use crate::recipes::{RECIPES, Recipe};
use crate::workspace::Scope;

#[derive(clap::Args)]
pub struct Args {
    #[arg(required_unless_present = "all", value_name = "ID", value_delimiter = ',', value_parser = add::recipe_parser())]
    recipes: Vec<&'static Recipe>,
    /// Every recipe
    #[arg(long, conflicts_with = "recipes")]
    all: bool,
    /// [default: project and local]
    #[arg(long)]
    scope: Option<Scope>,
    #[command(flatten)]
    consent: Consent,
}

pub fn run(here: &Here, args: &Args) -> Result<Exit> {
    args.consent.require_a_way_to_ask()?;
    let recipes = if args.all { RECIPES.iter().collect() } else { args.recipes.clone() };
    let destination = |scope: Scope| Destination::new(scope, &here.cwd, &here.host);
    // The user's hooks guard other projects too, so they go only when that is asked for.
    let scopes = args.scope.map_or(vec![Scope::Project, Scope::Local], |scope| vec![scope]);
    let mut plan = Plan::default();
    let mut removed = Vec::new();
    for &scope in &scopes {
        let destination = destination(scope)?;
        if !destination.is_users_file_in_disguise() {
            changes::require_sound_settings(here, &destination)?;
            removed.extend(
                destination
                    .remove(&mut plan, &recipes)?
                    .iter()
                    .map(|recipe| format!("{} ({})", recipe.id, scope.name())),
            );
        }
    }
    if removed.is_empty() {
        terminal::print("Nothing to remove.\n");
    } else if args.consent.approves(here, &plan)? {
        plan.apply(&Journal::of(&here.host)?, Some(destination(scopes[0])?.occasion("remove")))?;
        terminal::print(&format!("Removed {}.\n", removed.join(", ")));
    }
    let users =
        destination(Scope::User).and_then(|users| users.remove(&mut Plan::default(), &recipes)).unwrap_or_default();
    if args.scope.is_none() && !users.is_empty() {
        terminal::print("Your user settings have recipes too. `--scope user` removes those.\n");
    }
    Ok(Exit::Clean)
}
