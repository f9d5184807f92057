//! hookkit against what the real client was recorded doing.

use base64::prelude::{BASE64_STANDARD, Engine};
use hookkit::json::Object;
use hookkit::protocol::condition::Condition;
use hookkit::protocol::event::{EVENTS, Event};
use hookkit::protocol::payload::{Payload, Session};
use hookkit::protocol::settings::{self, FileKind};
use serde_json::{Value, json};

use crate::machine::{Machine, check_all, rows, suits};

const RECORDED_HOME: &str = "/home/user";

fn lay_out(row: &Value, tier: Option<&str>) -> (Machine, Value) {
    let project = row["project_dir"].as_str().map_or("project", |path| &path[RECORDED_HOME.len() + 1..]);
    let mut machine = Machine::with_project(project);
    let row: Value =
        serde_json::from_str(&row.to_string().replace(RECORDED_HOME, machine.home.to_str().unwrap())).unwrap();
    for (prefix, files) in [("~/", &row["home_files"]), ("", &row["files"])] {
        for (name, file) in files.as_object().into_iter().flatten() {
            let content = match (file.as_str().or(file["text"].as_str()), file["base64"].as_str()) {
                (Some(text), _) => text.into(),
                (_, Some(encoded)) => BASE64_STANDARD.decode(encoded).unwrap(),
                _ => format!("{:#}\n", file["json"]).into_bytes(),
            };
            machine.write(&format!("{prefix}{name}{}", if file["mode"] == "755" { "*" } else { "" }), content);
        }
    }
    let variables =
        row["env"].as_object().into_iter().flatten().map(|(name, value)| (name.as_str(), value.as_str().unwrap()));
    for (name, value) in variables.chain(tier.map(|tier| ("HOOKKIT_SANDBOX", tier))) {
        machine = machine.set(name, value);
    }
    (machine, row)
}

fn agrees(row: &Value, tier: Option<&str>) -> Result<(), String> {
    let id = row["id"].as_str().unwrap();
    let needs_dash = row["about"].as_str().is_some_and(|about| about.contains("dash") || about.contains("On Linux"))
        || id.contains("/dev-");
    if !suits(&row["files"].to_string(), needs_dash) {
        return Ok(());
    }
    let (machine, row) = lay_out(row, tier);
    let mut got = machine.fire(row["fire"]["event"].as_str().unwrap(), &row["fire"]["with"]);
    let told = got["to_model"].to_string();
    got["to_model"] =
        row["expect"]["to_model"].as_object().unwrap().keys().map(|mark| (mark.clone(), told.contains(mark))).collect();
    let wrong = row["expect"].as_object().unwrap().iter().find(|(key, expected)| got[key] != **expected);
    wrong.map_or(Ok(()), |(key, expected)| Err(format!("{id}: {key} is {}, not {expected}", got[key])))
}

#[test]
fn fire_does_what_the_client_did() {
    check_all(&rows(include_str!("../data/conformance.jsonl")), |row| agrees(row, None));
}

#[test]
fn each_kind_of_answer_means_the_same_on_each_event() {
    check_all(&rows(include_str!("../data/event-grid.jsonl")), |row| agrees(row, None));
}

#[test]
fn a_scratch_copy_starts_hooks_the_same_way() {
    if crate::sandbox::has_tier("landlock") {
        let mut rows = rows(include_str!("../data/conformance.jsonl"));
        rows.retain(|row| {
            ["spawn/", "plugin/", "load/git", "load/config"]
                .iter()
                .any(|group| row["id"].as_str().unwrap().starts_with(group))
        });
        check_all(&rows, |row| agrees(row, Some("landlock")));
    }
}

#[test]
fn the_same_settings_files_are_rejected() {
    check_all(&rows(include_str!("../data/settings-verdicts.jsonl")), |row| {
        let loads = !settings::load(&row["settings"], FileKind::Settings).is_rejected();
        if row["loads"] == loads { Ok(()) } else { Err(row.to_string()) }
    });
}

fn session() -> Session {
    Session { id: Session::id_for(0), project: "/work".into(), home: None, config_dir: "/config".into() }
}

#[test]
fn the_same_if_patterns_hold() {
    check_all(&rows(include_str!("../data/if-patterns.jsonl")), |row| {
        let given = Object::from_iter([("tool_input".to_owned(), json!({"command": row["command"]}))]);
        let payload = Payload::new(Event::named("PreToolUse").unwrap(), &session(), &given);
        let wrong = row["holds"]
            .as_object()
            .unwrap()
            .iter()
            .find(|(rule, holds)| **holds != Condition::parse(rule).holds(&payload, &session()));
        wrong.map_or(Ok(()), |(rule, holds)| Err(format!("{}: {rule} should be {holds}", row["command"])))
    });
}

#[test]
fn payloads_have_the_recorded_fields() {
    fn names(value: &Value) -> Vec<&String> {
        let mut names: Vec<_> = value.as_object().into_iter().flat_map(Object::keys).collect();
        names.sort();
        names
    }
    let recorded = rows(include_str!("../data/payloads.jsonl"));
    for real in &recorded {
        let event = Event::named(real["hook_event_name"].as_str().unwrap()).unwrap();
        let given = real.get("tool_name").map(|name| ("tool_name".to_owned(), name.clone())).into_iter().collect();
        let mut ours = Payload::new(event, &session(), &given).fields;
        // These depend on the moment: the recordings were made before any prompt, and of a cancelled form.
        match event.name {
            "WorktreeCreate" => _ = ours.as_object_mut().unwrap().remove("prompt_id"),
            "ElicitationResult" => _ = ours.as_object_mut().unwrap().remove("content"),
            _ => {}
        }
        assert_eq!(names(&ours), names(real), "{event}");
        assert_eq!(names(&ours["tool_response"]), names(&real["tool_response"]), "{event}");
    }
    let unrecorded = EVENTS.iter().filter(|event| !recorded.iter().any(|real| real["hook_event_name"] == event.name));
    assert_eq!(unrecorded.map(|event| event.name).collect::<Vec<_>>(), ["TeammateIdle"]);
}

#[test]
fn every_event_fires_with_a_transcript() {
    check_all(&EVENTS, |event| {
        let machine = Machine::new();
        machine.register(
            event.name,
            &[r#"path=$(sed 's/.*"transcript_path":"\([^"]*\)".*/\1/'); grep -c '"type":"assistant"' "$path""#],
        );
        let report = machine.fire(event.name, &json!({}));
        if report["handlers"][0]["stdout"] == "3\n" { Ok(()) } else { Err(report.to_string()) }
    });
}

#[test]
fn managed_settings_outrank_the_users_switches() {
    let machine = Machine::new();
    let hooks =
        |text: &str| json!({"SessionStart": [{"hooks": [{"type": "command", "command": format!("echo {text}")}]}]});
    let told = |project: Value, managed: Value| {
        machine.write(".claude/settings.json", project.to_string());
        machine.write("../../managed/managed-settings.d/10-team.json", managed.to_string());
        let mut told: Vec<String> =
            serde_json::from_value(machine.fire("SessionStart", &json!({}))["to_model"].take()).unwrap();
        told.sort();
        told
    };
    assert_eq!(told(json!({"hooks": hooks("own")}), json!({"hooks": hooks("managed")})), ["managed", "own"]);
    assert_eq!(
        told(json!({"hooks": hooks("own"), "disableAllHooks": true}), json!({"hooks": hooks("managed")})),
        ["managed"]
    );
    assert_eq!(
        told(json!({"hooks": hooks("own")}), json!({"hooks": hooks("managed"), "allowManagedHooksOnly": true})),
        ["managed"]
    );
    assert!(
        told(json!({"hooks": hooks("own")}), json!({"hooks": hooks("managed"), "disableAllHooks": true})).is_empty()
    );
}
