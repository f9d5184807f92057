//! The per-user copy of hookkit that installed hooks start.
//!
//! `npx`, `uvx` and `cargo run` leave no binary that lasts, and a client started from a desktop has a short `PATH`.

use std::path::PathBuf;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::host::{Host, paths};

pub fn kept_path(host: &Host) -> Result<PathBuf> {
    let data_dir = host.data_dir.as_ref().context("there is no home folder to keep a copy of hookkit in; set HOME")?;
    Ok(data_dir.join("bin").join(format!("hookkit{}", env::consts::EXE_SUFFIX)))
}

/// Whether the kept copy is this very program.
pub fn is_current(host: &Host) -> bool {
    let compare = || -> Result<bool> {
        let (kept, running) = (kept_path(host)?, env::current_exe()?);
        let is_same_size = kept.metadata()?.len() == running.metadata()?.len();
        Ok(is_same_size && paths::is_executable(&kept) && fs::read(kept)? == fs::read(running)?)
    };
    compare().unwrap_or(false)
}

/// Replaces the copy in one step, since a hook may be starting it at this moment.
pub fn keep(host: &Host) -> Result<()> {
    let kept = kept_path(host)?;
    let copy = || -> Result<()> {
        let folder = kept.parent().expect("it is in bin");
        fs::create_dir_all(folder)?;
        let staged = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
        fs::copy(env::current_exe()?, &staged)?;
        Ok(staged.persist(&kept)?)
    };
    if is_current(host) { Ok(()) } else { copy().with_context(|| format!("cannot copy hookkit to {}", kept.display())) }
}
