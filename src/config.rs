//! `hookkit.toml`: one in the project's `.claude` folder, and one in the user's.

use std::path::Path;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::IgnoredAny;
use toml::Spanned;

use crate::diagnostic::Location;
use crate::host::Host;
use crate::host::source::Source;

pub const FILE_NAME: &str = "hookkit.toml";

/// Keys that this version does not know.
type Unknown = std::collections::BTreeMap<String, IgnoredAny>;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct Config {
    pub recipes: Recipes,
    pub ignore: Vec<Spanned<Ignore>>,
    #[serde(flatten)]
    unknown: Unknown,
    #[serde(skip)]
    pub source: Option<Arc<Source>>,
}

/// Silences a rule: everywhere, or for the hooks whose command holds the text in `hook`.
#[derive(Debug, Deserialize)]
pub struct Ignore {
    pub rule: String,
    pub hook: Option<String>,
    /// For whoever reads the file.
    #[serde(rename = "reason")]
    _reason: Option<String>,
    #[serde(flatten)]
    unknown: Unknown,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Recipes {
    pub guard_commands: GuardCommands,
    pub protect_files: ProtectFiles,
    pub git_context: GitContext,
    #[serde(flatten)]
    unknown: Unknown,
}

/// Patterns for one simple command each, in which `*` stands for any text.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct GuardCommands {
    pub deny: Vec<String>,
    pub ask: Vec<String>,
    pub allow: Vec<String>,
    #[serde(flatten)]
    unknown: Unknown,
}

/// Patterns as in `.gitignore`, relative to the project.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct ProtectFiles {
    pub protect: Vec<String>,
    pub allow: Vec<String>,
    #[serde(flatten)]
    unknown: Unknown,
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct GitContext {
    pub max_files: Option<usize>,
    pub commits: Option<usize>,
    #[serde(flatten)]
    unknown: Unknown,
}

#[derive(Debug)]
pub struct Problem {
    pub location: Location,
    pub message: String,
    /// Otherwise only this key is ignored.
    pub voids_file: bool,
}

impl Config {
    /// The user's options, then the project's, and what is wrong with either file.
    pub fn load_both(project: &Path, host: &Host) -> ([Config; 2], Vec<Problem>) {
        let own = project.join(".claude").join(FILE_NAME);
        let users = host.config_dir.as_ref().map(|folder| folder.join(FILE_NAME));
        let own = Some(own).filter(|own| users.as_ref() != Some(own));
        let [(users, first), (own, second)] =
            [users, own].map(|path| path.as_deref().map(Config::load).unwrap_or_default());
        ([users, own], first.into_iter().chain(second).collect())
    }

    /// A file that is absent or broken gives the defaults.
    fn load(path: &Path) -> (Config, Vec<Problem>) {
        let broken = |location, message| (Config::default(), vec![Problem { location, message, voids_file: true }]);
        let source = match Source::read(path) {
            Ok(Some(source)) => Arc::new(source),
            Ok(None) => return Default::default(),
            Err(error) => return broken(Location::file(path), error.to_string()),
        };
        let config: Config = match toml::from_str(&source.text) {
            Ok(config) => config,
            Err(error) => {
                return broken(Location::within(&source, error.span().unwrap_or(0..0)), error.message().to_owned());
            }
        };
        let problem = |key: &String| {
            let span = source.text.find(key.as_str()).map_or(0..0, |at| at..at + key.len());
            let message = format!("this version of hookkit has no key `{key}` there");
            Problem { location: Location::within(&source, span), message, voids_file: false }
        };
        let problems = config.unknown_keys().map(problem).collect();
        (Config { source: Some(source), ..config }, problems)
    }

    fn unknown_keys(&self) -> impl Iterator<Item = &String> {
        let Recipes { guard_commands, protect_files, git_context, unknown } = &self.recipes;
        let tables = [&self.unknown, unknown, &guard_commands.unknown, &protect_files.unknown, &git_context.unknown];
        tables.into_iter().chain(self.ignore.iter().map(|ignore| &ignore.get_ref().unknown)).flat_map(Unknown::keys)
    }
}
