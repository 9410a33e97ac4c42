//! Skillbook's prompt, per-turn context and tools in a Rig agent.
//!
//! `rig-example SKILLS_DIR BASE_URL MODEL` answers each line of standard input.

use std::{env, io};

use anyhow::{Result, bail};
use rig_agent::AgentBuilder;
use rig_core::{
    completion::{Document, Message},
    message::ToolName,
    providers::openai::OpenAIConfig,
    tool::{DynamicTool, ToolExecutionError, ToolOutput},
};
use skillbook::{Role, Session, Skillbook, Speaker, State, skills_core::tool::Spec};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<()> {
    let [_, folder, url, model] = &Vec::from_iter(env::args())[..] else {
        bail!("usage: rig-example SKILLS_DIR BASE_URL MODEL");
    };
    #[allow(deprecated, reason = "`aws-lc` adds post-quantum key exchange, and a long C build")]
    rustls::crypto::ring::default_provider().install_default().ok();
    let key = env::var("OPENAI_API_KEY").unwrap_or_else(|_| "none".to_owned());
    let model = OpenAIConfig::new(key).with_base_url(url).client().chat(model);

    let book = Skillbook::builder().folder(folder).state(State::Memory).open().await?;
    let session = book.session("chat-42").await?;
    let speaker = Speaker::new("local", Role::Owner);

    let tools = session.tools(&speaker).into_iter().map(|spec| tool(&session, &speaker, spec));
    let agent = AgentBuilder::new(model)
        .preamble(session.prompt().await?.text)
        .dynamic_tools(tools.collect::<Result<_>>()?)
        .default_max_turns(16)
        .build();

    let mut history: Vec<Message> = Vec::new();
    for message in io::stdin().lines() {
        let message = message?;
        let turn = session.turn(&speaker, &message).await?;
        // Recalled skills stay in the history. A document does not, so the next one replaces it.
        let memory =
            Document { id: "memory".into(), text: turn.memory, additional_props: [].into() };
        let response = (agent.prompt(turn.context + &message).history(history.clone()))
            .documents(Some(memory).filter(|memory| !memory.text.is_empty()))
            .await?;
        println!("{response}");
        history.extend(response.messages);
    }
    Ok(())
}

/// One of Skillbook's tools as one of Rig's. A refusal is text that lets the model recover.
fn tool(session: &Session, speaker: &Speaker, spec: Spec) -> Result<DynamicTool> {
    let caller = (session.clone(), speaker.clone(), spec.name.clone());
    Ok(DynamicTool::new(
        ToolName::new(spec.name)?,
        spec.description,
        spec.schema,
        move |arguments| {
            let (session, speaker, name) = caller.clone();
            Box::pin(async move {
                let reply = session.call(&speaker, &name, arguments).await;
                Ok(ToolOutput::text(reply.map_err(ToolExecutionError::from_error)?.content))
            })
        },
    ))
}
