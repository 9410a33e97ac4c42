//! Passes a request to the library. Each result has the keys of the program's `--json`.

use serde_json::{Value, json};
use skillbook::{
    Skillbook, Speaker, Taught,
    skills_core::{Problem, text::one_line, tool::Reply},
    skills_feedback::Rated,
};

use crate::{failure::Failure, request::Request};

pub(crate) async fn to(request: Request, book: &Skillbook) -> Result<Value, Failure> {
    Ok(match request {
        Request::Check {} | Request::Close {} => Value::Null,
        Request::Embed {} => book.embeddings().embed(|_| {}).await?.into(),
        Request::Teach { speaker, examples } => {
            let examples: Vec<_> = examples.into_iter().map(Into::into).collect();
            taught(&book.learning().teach(&speaker.into(), examples).await?)
        }
        Request::Prompt { session, speaker } => {
            let session = book.session(session.0).await?;
            match speaker.map(Speaker::from) {
                Some(speaker) => json!(session.prompt_for(&speaker).await?),
                None => json!(session.prompt().await?),
            }
        }
        Request::Turn { session, speaker, message, options } => {
            let session = book.session(session.0).await?;
            let turn = session.turn_with(&speaker.into(), &message, &options.into()).await?;
            with_failures(json!(turn), &turn.problems)
        }
        Request::Prepare { session, speaker, messages, options } => {
            let session = book.session(session.0).await?;
            let messages: Vec<_> = messages.iter().map(Option::as_deref).collect();
            let prepared = session.prepare(&speaker.into(), &messages, &options.into()).await?;
            with_failures(json!(prepared), &prepared.problems)
        }
        Request::Tools { session, speaker, format } => {
            let specs = book.session(session.0).await?.tools(&speaker.into());
            specs.iter().map(|spec| format.shape(spec)).collect()
        }
        Request::Call { session, speaker, name, arguments } => {
            let session = book.session(session.0).await?;
            let reply = session.call(&speaker.into(), &name, as_object(arguments)).await?;
            with_question(book, reply).await
        }
        Request::Answer { session, speaker, proposal, decision } => {
            let session = book.session(session.0).await?;
            let reply = session.answer(&speaker.into(), proposal, decision.into()).await?;
            with_question(book, reply).await
        }
        Request::Compacted { session } => {
            book.session(session.0).await?.compacted().await?;
            Value::Null
        }
        Request::Answered { session, answer } => {
            book.session(session.0).await?.answered(&answer).await?;
            Value::Null
        }
        Request::Rate { session, speaker, thumb, note } => {
            let session = book.session(session.0).await?;
            rated(&session.rate(&speaker.into(), thumb.into(), &note).await?)
        }
    })
}

/// Some providers send the arguments as JSON text. If that is broken, it is the model's mistake,
/// and the tool tells it so.
fn as_object(arguments: Value) -> Value {
    match &arguments {
        Value::String(text) if text.trim().is_empty() => Value::Null,
        Value::String(text) => serde_json::from_str(text).unwrap_or(arguments),
        _ => arguments,
    }
}

fn with_failures(mut result: Value, problems: &[Problem]) -> Value {
    let mut failures = Vec::new();
    for problem in problems.iter().filter(|problem| skillbook::is_failure(problem)) {
        failures.push(json!({
            "code": problem.code,
            "severity": problem.severity,
            "path": problem.path.to_string_lossy(),
            "line": problem.line,
            "message": problem.message,
            "help": problem.help,
            "text": one_line(&problem.to_string()),
        }));
    }
    result["problems"] = failures.into();
    result
}

/// A change that needs consent has become a proposal by now. So the package can ask in its own
/// way, and a callback that fails or never returns loses nothing.
async fn with_question(book: &Skillbook, reply: Reply) -> Value {
    let mut question = Value::Null;
    // Another process may have settled it already.
    if let Some(id) = reply.proposal
        && let Ok(proposal) = book.changes().registry().proposal(id).await
    {
        let asked = proposal.question();
        question = json!({
            "proposal": id,
            "agent": asked.agent,
            "summary": asked.summary,
            "reason": asked.reason,
            "warnings": asked.warnings,
            "diff": asked.diff,
        });
    }
    json!({
        "ok": reply.ok,
        "content": reply.content,
        "proposal": reply.proposal,
        "question": question,
    })
}

fn taught(taught: &Taught) -> Value {
    let unknown: Vec<_> = taught.unknown.iter().map(|unknown| &unknown.name).collect();
    json!({
        "learned": taught.learned,
        "skipped": taught.skipped.len(),
        "dropped": taught.dropped,
        "unknown": unknown,
    })
}

fn rated(rated: &Rated) -> Value {
    let feedback = &rated.feedback;
    let skills: Vec<_> = feedback.skills.iter().map(ToString::to_string).collect();
    json!({
        "feedback": [{
            "id": feedback.id,
            "kind": feedback.kind,
            "session": feedback.session.id,
            "text": feedback.text,
            "skills": skills,
        }],
        "context": rated.context,
    })
}
