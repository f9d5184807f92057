//! Hooks in the YAML header of skills and agents.

use std::path::Path;
use std::sync::Arc;

use serde_json::Value;
use yaml_rust2::{Yaml, YamlLoader};

use super::{HookFile, Origin};
use crate::host::source::Source;
use crate::host::{Host, paths};
use crate::json::Document;
use crate::protocol::settings::FileKind;

const SKILL_FILE: &str = "SKILL.md";

pub fn files(project: &Path, host: &Host) -> Vec<HookFile> {
    let mut folders: Vec<_> = host.config_dir.iter().cloned().chain([project.join(".claude")]).collect();
    folders.dedup();
    let candidates = folders.iter().flat_map(|folder| {
        let skills = paths::children(&folder.join("skills")).into_iter().map(|skill| skill.join(SKILL_FILE));
        skills.chain(paths::children(&folder.join("agents")))
    });
    candidates
        .filter_map(|path| lone_file(&path))
        .filter(|file| file.content.as_ref().is_ok_and(|it| it.value.get("hooks").is_some()))
        .collect()
}

/// `None` unless it is a Markdown file. A header that is not strict YAML is passed over, as the client is more lenient.
pub fn lone_file(path: &Path) -> Option<HookFile> {
    path.extension().filter(|extension| *extension == "md")?;
    let source = Source::read(path).ok()??;
    let header = source.text.strip_prefix("---").and_then(|rest| rest.split_once("\n---")).map(|(header, _)| header);
    // Aliases can make a small header expand without bound.
    let header = header.filter(|header| header.contains("\nhooks:") && header.matches(" &").count() < 8);
    let yaml = header.and_then(|header| YamlLoader::load_from_str(header).ok()?.into_iter().next());
    let value = yaml.map_or_else(|| serde_json::json!({}), |yaml| as_json(&yaml));
    let name = |path: &Path| Some(path.file_stem()?.to_string_lossy().into_owned());
    let origin =
        if path.ends_with(SKILL_FILE) { Origin::Skill(name(path.parent()?)?) } else { Origin::Agent(name(path)?) };
    Some(HookFile::new(path, FileKind::Frontmatter, origin, Ok(Document::new(Arc::new(source), value))))
}

fn as_json(yaml: &Yaml) -> Value {
    match yaml {
        Yaml::String(text) => text.as_str().into(),
        Yaml::Integer(number) => (*number).into(),
        Yaml::Real(_) => yaml.as_f64().into(),
        Yaml::Boolean(flag) => (*flag).into(),
        Yaml::Array(items) => items.iter().map(as_json).collect(),
        Yaml::Hash(members) => {
            members.iter().filter_map(|(key, value)| Some((key.as_str()?, as_json(value)))).collect()
        }
        _ => Value::Null,
    }
}
