//! Gets a model's name past `genai` whole.
//!
//! It takes a last part such as `-max` or `-medium` for a reasoning effort and cuts it off, so
//! `qwen3-max` would be asked as `qwen3`. It has no switch for that.

use genai::{ModelIden, adapter::AdapterKind, chat::ReasoningEffort};
use serde_json::{Map, Value};

/// The name to give `genai`. What the request's body needs to undo that is added to `overrides`.
pub(super) fn shielded(model: ModelIden, overrides: &mut Map<String, Value>) -> ModelIden {
    let (_, name) = model.model_name.namespace_and_name();
    let (effort, _) = ReasoningEffort::from_model_name(name);
    if effort.is_none() {
        return model;
    }
    match model.adapter_kind {
        // These cut nothing, or take no override.
        AdapterKind::BedrockApi
        | AdapterKind::Cohere
        | AdapterKind::OllamaCloud
        | AdapterKind::Vertex => return model,
        // The name is in the URL, from which a parser removes tabs.
        AdapterKind::Gemini => {}
        _ => {
            overrides.insert("model".to_owned(), name.into());
        }
    }
    ModelIden::new(model.adapter_kind, format!("{}\t", model.model_name))
}
