//! `guard-commands`: the command guard as a hook.

use anyhow::Result;

use super::run::{Reply, Request, Target};
use crate::guard::{self, Verdict};

pub fn respond(request: &Request) -> Result<Reply> {
    let options = request.configs.each_ref().map(|config| &config.recipes.guard_commands);
    Ok(Reply::Verdict(match request.target()? {
        Target::Command(command, dialect) => guard::judge(command, dialect, &request.site(), &options),
        _ => Verdict::Pass,
    }))
}
