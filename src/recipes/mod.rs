//! The built-in hooks. Each is a manifest in `recipes/` and one file here.

mod git_context;
mod guard_commands;
mod manifest;
mod protect_files;
pub mod run;

use std::sync::OnceLock;

pub use manifest::{Binding, Example, Expect, Kind, Manifest};
use run::{Reply, Request};

pub struct Recipe {
    pub id: &'static str,
    source: &'static str,
    respond: fn(&Request) -> anyhow::Result<Reply>,
    manifest: OnceLock<Manifest>,
}

macro_rules! recipe {
    ($id:literal, $module:ident) => {
        Recipe {
            id: $id,
            source: include_str!(concat!("../../recipes/", $id, ".toml")),
            respond: $module::respond,
            manifest: OnceLock::new(),
        }
    };
}

pub static RECIPES: [Recipe; 3] = [
    recipe!("guard-commands", guard_commands),
    recipe!("protect-files", protect_files),
    recipe!("git-context", git_context),
];

impl Recipe {
    pub fn named(id: &str) -> Option<&'static Recipe> {
        RECIPES.iter().find(|recipe| recipe.id == id)
    }

    /// Parsed on first use, so that `run` pays only for what its recipe reads.
    pub fn manifest(&self) -> &Manifest {
        self.manifest.get_or_init(|| toml::from_str(self.source).expect("the manifests are tested"))
    }
}

impl PartialEq for Recipe {
    fn eq(&self, other: &Recipe) -> bool {
        self.id == other.id
    }
}

impl std::fmt::Debug for Recipe {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(self.id)
    }
}
