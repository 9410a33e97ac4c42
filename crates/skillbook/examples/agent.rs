//! A whole agent with no framework. `agent SKILLS_DIR BASE_URL MODEL` answers each line of
//! standard input.
//!
//! `skillbook::Conversation` is this loop with memory, feedback and recovery from errors.

use std::{env, io};

use skillbook::{
    Config, Role, Session, Skillbook, Speaker, State,
    skills_core::{
        BoxError, Model,
        model::{Message, Request},
    },
};

/// How often the model may call tools for one message.
const MAX_ROUNDS: usize = 16;

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), BoxError> {
    let [_, folder, url, name] = &Vec::from_iter(env::args())[..] else {
        return Err("usage: agent SKILLS_DIR BASE_URL MODEL".into());
    };
    let mut config = Config::default();
    config.model.base_url = Some(url.clone());
    config.model.name = Some(name.clone());
    let book =
        Skillbook::builder().folder(folder).config(config).state(State::Memory).open().await?;
    let session = book.session("chat-42").await?;
    let model = book.model()?.ok_or("no model")?;

    let mut request = Request::default();
    for message in io::stdin().lines() {
        println!("{}", answer(&session, &*model, &mut request, &message?).await?);
    }
    Ok(())
}

pub(crate) async fn answer(
    session: &Session,
    model: &dyn Model,
    request: &mut Request,
    message: &str,
) -> Result<String, BoxError> {
    let speaker = Speaker::new("local", Role::Owner);
    request.system = session.prompt().await?.text;
    request.tools = session.tools(&speaker);

    // A session gives each skill once, so its text must stay among the messages.
    let turn = session.turn(&speaker, message).await?;
    request.messages.push(Message::User(turn.context + message));

    for _ in 0..MAX_ROUNDS {
        let response = model.complete(request).await?;
        request.messages.push(Message::Assistant(response.clone()));
        if response.tool_calls.is_empty() {
            return Ok(response.text);
        }
        for call in response.tool_calls {
            let content = session.call(&speaker, &call.name, call.arguments.clone()).await?.content;
            request.messages.push(Message::ToolResult { call, content });
        }
    }
    Err("the model kept calling tools".into())
}
