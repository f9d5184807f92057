//! The file rules of the Landlock tier: read anything, write only in the scratch copy.

use std::path::Path;

use anyhow::{Result, ensure};
use landlock::{
    ABI, AccessFs, AccessNet, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope, path_beneath_rules,
};

/// What an older kernel lacks of this is made up for by the seccomp filter.
const WANTED: ABI = ABI::V6;

pub fn restrict(scratch: &Path, network: bool) -> Result<()> {
    let writing = AccessFs::from_write(WANTED);
    let mut rules = Ruleset::default().handle_access(writing)?.scope(Scope::Signal)?;
    if !network {
        rules = rules.handle_access(AccessNet::BindTcp | AccessNet::ConnectTcp)?;
    }
    // A hook has no controlling terminal, so /dev/tty fails with the same error as under the client.
    let devices = ["/dev/null", "/dev/zero", "/dev/full", "/dev/tty"];
    let rules = rules.create()?.add_rules(path_beneath_rules([scratch], writing))?;
    let status =
        rules.add_rules(path_beneath_rules(devices, AccessFs::WriteFile | AccessFs::Truncate))?.restrict_self()?;
    ensure!(status.ruleset != RulesetStatus::NotEnforced, "this kernel has no Landlock");
    Ok(())
}
