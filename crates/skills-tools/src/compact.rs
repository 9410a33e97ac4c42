//! The compact profile: the default one's handlers, defined in few words.
//!
//! The reading tools keep their names, so a pointer holds under either profile. The tools that
//! change the library become the actions of one, which no host will take for a reading tool.

mod change;

use std::sync::Arc;

use serde_json::Value;
use skills_core::{Tool, tool::Spec};

use self::change::SkillChange;
pub(crate) use self::change::{NAME as CHANGE, action_of};

const BRIEF: [(&str, &str); 3] = [
    ("load_skill", include_str!("text/compact/load_skill.md")),
    ("skill_search", include_str!("text/compact/skill_search.md")),
    ("skill_list", include_str!("text/compact/skill_list.md")),
];

/// Replaces the handlers that change the library with one `skill_change`, if there are any.
pub(crate) fn fold(handlers: Vec<Arc<dyn Tool>>) -> Vec<Arc<dyn Tool>> {
    let (folded, mut kept): (Vec<_>, Vec<_>) =
        handlers.into_iter().partition(|handler| action_of(&handler.spec().name).is_some());
    if !folded.is_empty() {
        kept.push(Arc::new(SkillChange::new(folded)));
    }
    kept
}

/// Gives a reading tool its short description, which also covers its arguments.
pub(crate) fn shorten(spec: &mut Spec) {
    let Some((_, brief)) = BRIEF.iter().find(|(name, _)| *name == spec.name) else { return };
    brief.trim().clone_into(&mut spec.description);
    let Some(schema) = spec.schema.as_object_mut() else { return };
    // The handler refuses an unknown argument by itself.
    schema.shift_remove("additionalProperties");
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.values_mut().for_each(keep_only_type);
    }
}

fn keep_only_type(property: &mut Value) {
    if let Some(keywords) = property.as_object_mut() {
        keywords.retain(|keyword, _| matches!(keyword.as_str(), "type" | "items" | "enum"));
    }
}
