//! The model-and-tools loop.

use std::sync::{Arc, mpsc};

use serde_json::{Map, Value, json};
use skillbook::{Conversation, Error, Skillbook, Step};
use skills_core::{
    BoxError, async_trait,
    model::{Response, ToolCall},
    tool::{Access, Context, Effect, Reply, TypedTool},
};

use crate::host::{
    Line, MINUTES_BODY, ROLL_BACK, ROLLBACK_BODY, Script, SkillFolder, calls, owner, says,
};

async fn chat(book: &Skillbook, model: &Arc<Script>) -> Conversation {
    Conversation::new(book.session("chat").await.unwrap(), model.clone())
}

#[tokio::test]
async fn a_message_goes_with_its_skills_and_each_call_is_answered_and_watched() {
    let folder = SkillFolder::new();
    let both = vec![
        ToolCall::new("a", "load_skill", json!({"name": "minutes"})),
        ToolCall::new("b", "shell", json!({})),
    ];
    let model = Script::new([Line::Gives(Response::new("One moment.", both)), says("Done.")]);
    let (sender, steps) = mpsc::channel();
    let mut chat = chat(&folder.open().await, &model).await.watch(move |step| {
        let step = match step {
            Step::Turn(turn) => turn.skills.concat(),
            Step::Said(text) => text.to_owned(),
            Step::Calling(call) => call.name.clone(),
            Step::Called(_, reply) => reply.ok.to_string(),
            other => panic!("{other:?}"),
        };
        sender.send(step).unwrap();
    });

    // A host can run it on any thread.
    let task = tokio::spawn(async move { chat.say(&owner(), ROLL_BACK).await });
    let answer = task.await.unwrap().unwrap();
    assert_eq!(
        (&*answer.text, answer.skills, answer.calls.len()),
        ("Done.", vec!["rollback".into()], 2)
    );
    let steps = Vec::from_iter(steps.try_iter());
    assert_eq!(steps, ["rollback", "One moment.", "load_skill", "true", "shell", "false"]);
    let [message, _, loaded, refused] = &model.last_sent()[..] else { panic!() };
    assert!(message.contains(ROLLBACK_BODY) && message.ends_with(ROLL_BACK));
    assert!(loaded.contains(MINUTES_BODY) && refused.starts_with("No tool \"shell\""));
}

#[tokio::test]
async fn the_prompt_stays_the_same_and_a_skill_is_given_once() {
    let (folder, model) = (SkillFolder::new(), Script::new([says("One."), says("Two.")]));
    let mut chat = chat(&folder.open().await, &model).await;
    chat.say(&owner(), ROLL_BACK).await.unwrap();
    folder.put("invoices", "description: Use to send an invoice", "Add the tax.");
    chat.say(&owner(), ROLL_BACK).await.unwrap();

    let requests = model.requests();
    assert!(requests[0].system.contains("minutes") && requests[0].system == requests[1].system);
    assert_eq!((model.times_sent(ROLLBACK_BODY), model.times_sent("invoices")), (1, 1));
}

#[tokio::test]
async fn an_unanswered_message_is_forgotten_but_its_skills_go_with_the_next() {
    let (folder, model) =
        (SkillFolder::new(), Script::new([Line::Fails, Line::Hangs, says("Here.")]));
    let (mut chat, owner) = (chat(&folder.open().await, &model).await, owner());
    assert!(matches!(chat.say(&owner, ROLL_BACK).await, Err(Error::Model(_))));
    tokio::select! {
        _ = chat.say(&owner, "write the minutes of the meeting") => panic!("it hangs"),
        () = model.hanging.notified() => {}
    }
    assert!(chat.messages().is_empty());

    chat.say(&owner, "are you there?").await.unwrap();
    assert_eq!(model.last_sent().len(), 1);
    let sent = [ROLLBACK_BODY, MINUTES_BODY, ROLL_BACK].map(|text| model.times_sent(text));
    assert_eq!(sent, [1, 1, 0]);
}

#[tokio::test]
async fn calls_that_ran_before_a_failed_request_stay_in_the_conversation() {
    let load = calls("load_skill", json!({"name": "minutes"}));
    let (folder, model) = (SkillFolder::new(), Script::new([load, Line::Fails, says("Here.")]));
    let mut chat = chat(&folder.open().await, &model).await;
    chat.say(&owner(), ROLL_BACK).await.unwrap_err();
    chat.say(&owner(), "go on").await.unwrap();
    assert_eq!([ROLLBACK_BODY, MINUTES_BODY].map(|text| model.times_sent(text)), [1, 1]);
}

struct Broken;

#[async_trait]
impl TypedTool for Broken {
    type Arguments = Map<String, Value>;
    const NAME: &'static str = "broken";
    const DESCRIPTION: &'static str = "Never works.";
    const EFFECT: Effect = Effect::Reads;
    const ACCESS: Access = Access::Everyone;

    async fn run(&self, _: Context<'_>, _: Self::Arguments) -> Result<Reply, BoxError> {
        Err("the disk is full".into())
    }
}

#[tokio::test]
async fn a_tool_that_cannot_run_is_the_hosts_error_and_its_call_still_has_a_result() {
    let (folder, model) =
        (SkillFolder::new(), Script::new([calls("broken", json!({})), says("Sorry.")]));
    let mut chat = chat(&folder.builder().tool(Broken).open().await.unwrap(), &model).await;
    assert_eq!(chat.say(&owner(), "hi").await.unwrap_err().to_string(), "the disk is full");
    chat.say(&owner(), "well?").await.unwrap();
    assert!(model.last_sent()[2].contains("interrupted"));
}

#[tokio::test]
async fn a_model_that_keeps_calling_tools_is_stopped_and_can_go_on() {
    let lines = std::iter::repeat_n(calls("skill_list", json!({})), 3).chain([says("Done.")]);
    let (folder, model) = (SkillFolder::new(), Script::new(lines));
    let mut chat = chat(&folder.open().await, &model).await.max_rounds(2);
    let answer = chat.say(&owner(), "hi").await.unwrap();
    assert_eq!((answer.is_unfinished, answer.calls.len(), model.requests().len()), (true, 2, 3));
    assert!(!chat.say(&owner(), "go on").await.unwrap().is_unfinished);
    assert!(model.last_sent()[6].starts_with("Not run"));
}

#[tokio::test]
async fn skills_come_again_after_a_clear_and_in_a_new_conversation_of_the_same_session() {
    let (folder, model) = (SkillFolder::new(), Script::new(vec![says("Done."); 3]));
    let book = folder.open().await;
    let mut first = chat(&book, &model).await;
    first.say(&owner(), ROLL_BACK).await.unwrap();
    first.clear().await.unwrap();
    for mut chat in [first, chat(&book, &model).await] {
        chat.say(&owner(), ROLL_BACK).await.unwrap();
        assert_eq!((model.last_sent().len(), model.times_sent(ROLLBACK_BODY)), (1, 1));
    }
}

#[tokio::test]
async fn a_person_can_load_a_skill_that_models_cannot_and_recall_does_not_repeat_a_load() {
    let (folder, model) = (SkillFolder::new(), Script::new([says("Done.")]));
    folder.put("wipe", "description: Wipes\ndisable-model-invocation: true", "Ask twice.");
    folder.put("plot", "description: Plots\nrequires: {bins: [gnuplot]}", "Label the axes.");
    let book = folder.open().await;
    let (mut chat, catalog) = (chat(&book, &model).await, book.catalog().await);
    for (name, is_given) in [("wipe", true), ("rollback", true), ("plot", false)] {
        assert_eq!(chat.load(&catalog[name]).await.unwrap(), is_given);
    }
    chat.say(&owner(), ROLL_BACK).await.unwrap();
    let sent = ["Ask twice.", ROLLBACK_BODY, "Label the axes."].map(|text| model.times_sent(text));
    assert_eq!(sent, [1, 1, 0]);
    assert_eq!(book.catalog().await["wipe"].notes.usage.uses, 1);
}

#[cfg(feature = "memory")]
#[tokio::test]
async fn a_request_has_one_memory_block_which_is_the_current_speakers() {
    let add = calls("memory_add", json!({"fact": "Likes tea", "kind": "core"}));
    let (folder, model) =
        (SkillFolder::new(), Script::new([add].into_iter().chain(vec![says("Ok."); 3])));
    let mut chat = chat(&folder.open().await, &model).await;
    chat.say(&owner(), "hi").await.unwrap();
    chat.say(&owner(), "what do I like?").await.unwrap();
    assert_eq!(model.times_sent("Today is"), 1);
    assert!(model.last_sent().last().unwrap().contains("Likes tea"));

    chat.say(&skillbook::Speaker::new("bob", skillbook::Role::Member), "and I?").await.unwrap();
    assert_eq!((model.times_sent("Today is"), model.times_sent("- Likes tea")), (1, 0));
}

#[cfg(feature = "feedback")]
#[tokio::test]
async fn a_thumbs_down_is_answered_at_once_and_a_thumbs_up_goes_with_the_next_message() {
    use skillbook::Thumb;

    let model = Script::new([says("Rebuild it."), says("Redeploy it."), says("Bye.")]);
    let folder = SkillFolder::new();
    let (book, owner) = (folder.open().await, owner());
    let mut chat = chat(&book, &model).await;
    chat.rate(&owner, Thumb::Down, "").await.unwrap_err();
    chat.say(&owner, ROLL_BACK).await.unwrap();

    let again = chat.rate(&owner, Thumb::Down, "never rebuild").await.unwrap();
    assert_eq!(again.unwrap().text, "Redeploy it.");
    assert!(model.last_sent()[2].contains("never rebuild"));
    assert!(model.requests()[1].tools.iter().any(|tool| tool.name == "skill_update"));
    assert!(chat.rate(&owner, Thumb::Up, "").await.unwrap().is_none());
    chat.say(&owner, "thanks").await.unwrap();
    assert!(model.last_sent()[4].contains("thumbs up"));

    let feedback = book.learning().feedback(&owner).await.unwrap();
    let rated = feedback.iter().map(|it| it.exchange.as_ref().unwrap().answer.to_string());
    assert_eq!(Vec::from_iter(rated), ["Rebuild it.", "Redeploy it."]);
}
