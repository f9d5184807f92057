//! A short, made-up conversation in the client's transcript format: an edit, a test run and a closing message.

use serde_json::{Value, json};

use super::payload::{MODEL, SAMPLE_FILE, Session};
use super::{CLIENT_VERSION, tool};
use crate::host::paths;

pub fn render(session: &Session) -> String {
    let user = |content: Value| json!({"type": "user", "message": {"role": "user", "content": content}});
    let assistant = |block: Value, stop_reason: &str| {
        json!({"type": "assistant", "message": {"id": "msg_01HookkitReplay", "type": "message", "role": "assistant",
            "model": MODEL, "content": [block], "stop_reason": stop_reason,
            "usage": {"input_tokens": 1200, "output_tokens": 80, "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0}}})
    };
    let edit = tool::sample_input("Edit", &paths::text(&session.project.join(SAMPLE_FILE))).into();
    let calls = [
        ("Edit", edit, "The file has been updated successfully."),
        ("Bash", json!({"command": "npm test", "description": "Run the tests"}), "1 passing"),
    ];
    // Real transcripts are mostly rows that are not messages, and a hook has to cope with them.
    let mut rows = vec![user("Reword the first line and run the tests".into())];
    rows.push(json!({"type": "attachment", "attachment": {"type": "date", "date": "2027-01-01"}}));
    for (index, (name, input, result)) in calls.into_iter().enumerate() {
        let id = format!("toolu_01HookkitTranscript{index:06}");
        rows.push(assistant(json!({"type": "tool_use", "id": id, "name": name, "input": input}), "tool_use"));
        let mut row = user(json!([{"tool_use_id": id, "type": "tool_result", "content": result, "is_error": false}]));
        row["toolUseResult"] = tool::sample_response(name, &input);
        rows.push(row);
    }
    rows.push(assistant(json!({"type": "text", "text": "All done."}), "end_turn"));

    let uuid = |index: usize| format!("0c0ffee0-7000-4000-8000-{index:012}");
    let line = |(index, mut row): (usize, Value)| {
        let common = json!({"parentUuid": index.checked_sub(1).map(uuid), "isSidechain": false, "uuid": uuid(index),
            "timestamp": format!("2027-01-01T12:00:{index:02}.000Z"), "userType": "external", "entrypoint": "cli",
            "cwd": paths::text(&session.project), "sessionId": session.id, "version": CLIENT_VERSION, "gitBranch": "main"});
        json_patch::merge(&mut row, &common);
        format!("{row}\n")
    };
    rows.into_iter().enumerate().map(line).collect()
}
