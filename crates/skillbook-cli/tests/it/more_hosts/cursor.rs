//! Cursor cannot be pointed at a scripted model. These events have the shapes that its SDK builds.

use serde_json::json;

use super::{ALWAYS_ON, Agent, MESSAGE, assert_has};

#[test]
fn its_own_skills_come_as_their_paths() {
    for folder in ["home/.cursor/skills", "project/.cursor/skills", "project/.grok/skills"] {
        let mut cursor = Agent::new("cursor");
        let file = cursor.skill(folder);
        assert_has(&cursor.recall(), &format!("(Read it at {file})"));
    }
}

#[test]
fn always_on_skills_come_once() {
    let cursor = Agent::new("cursor");
    cursor.always_on();
    assert_has(&cursor.send("sessionStart", json!({"is_background_agent": false})), ALWAYS_ON);
    assert_eq!(cursor.say("yes, go on"), "");
}

#[test]
fn a_subagents_read_counts_and_is_still_new_to_the_conversation() {
    let cursor = Agent::new("cursor");
    let file = cursor.skill("project/.agents/skills");
    let read = json!({"tool_name": "Read", "tool_input": {"file_path": file}, "parent_tool_call_id": "t1"});
    cursor.send("postToolUse", read);
    assert_eq!(cursor.uses(), 1);
    assert_has(&cursor.say(MESSAGE), "Read it at");
}

#[test]
fn of_all_the_hooks_that_it_runs_exactly_one_answers() {
    let hooks: [&[&str]; 4] =
        [&["cursor"], &["cursor", "--project"], &["claude"], &["claude", "--project"]];
    for choice in 1..1 << hooks.len() {
        let mut cursor = Agent::new("cursor");
        cursor.skill("project/.cursor/skills");
        let chosen = hooks.iter().enumerate().filter(|(bit, _)| choice & 1 << bit != 0);
        let chosen: Vec<&[&str]> = chosen.map(|(_, hook)| *hook).collect();
        for hook in &chosen {
            cursor.sandbox.json(&[&["setup"], *hook].concat());
        }

        let mut answers = Vec::new();
        for hook in &chosen {
            // A session each, so that none is quiet only because another was first.
            cursor.sessions += 1;
            let event = cursor.event("beforeSubmitPrompt", json!({"prompt": MESSAGE}));
            answers.push(cursor.hook(&[&["--host"], *hook].concat(), &event));
        }
        answers.retain(|answer| !answer.is_empty());
        assert_eq!(answers.len(), 1, "{chosen:?}");
        assert_has(&answers[0], "\"additional_context\"");
    }
}
