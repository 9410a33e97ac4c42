//! `skill_change`: every tool that changes the library, as the actions of one.
//!
//! An action runs the handler that it stands for, so checks, roles and consent are the same. What
//! the definition leaves out, the answer to a wrong call gives.

use std::sync::Arc;

use serde_json::{Map, Value, json};
use skills_core::{
    BoxError, Tool, async_trait,
    text::shorten,
    tool::{Access, Context, Effect, Reply, Spec},
};

use super::keep_only_type;

pub(crate) const NAME: &str = "skill_change";
const DESCRIPTION: &str = include_str!("../text/compact/skill_change.md");
const ACTION: &str = "action";

/// Each handler's own name, and the action that stands for it.
const ACTIONS: [(&str, &str); 12] = [
    ("skill_create", "create"),
    ("skill_update", "update"),
    ("skill_edit", "edit"),
    ("skill_write_file", "write_file"),
    ("skill_remove_file", "remove_file"),
    ("skill_delete", "delete"),
    ("skill_link", "link"),
    ("skill_unlink", "unlink"),
    ("skill_group_set", "group_set"),
    ("skill_group_delete", "group_delete"),
    ("agent_create", "agent_create"),
    ("agent_skills", "agent_skills"),
];

/// The action that stands for the handler called `own_name`, if one does.
pub(crate) fn action_of(own_name: &str) -> Option<&'static str> {
    ACTIONS.iter().find(|(own, _)| *own == own_name).map(|(_, action)| *action)
}

pub(super) struct SkillChange {
    actions: Vec<Action>,
}

struct Action {
    name: &'static str,
    spec: Spec,
    handler: Arc<dyn Tool>,
}

impl SkillChange {
    pub(super) fn new(handlers: Vec<Arc<dyn Tool>>) -> Self {
        let mut actions = Vec::new();
        for handler in handlers {
            let spec = handler.spec();
            if let Some(name) = action_of(&spec.name) {
                actions.push(Action { name, spec, handler });
            }
        }
        Self { actions }
    }

    /// A model that knows the default profile may give a handler's own name.
    fn action(&self, name: &str) -> Option<&Action> {
        self.actions.iter().find(|action| action.name == name || action.spec.name == name)
    }

    fn signatures(&self) -> String {
        let signatures: Vec<_> = self.actions.iter().map(Action::signature).collect();
        signatures.join("\n")
    }

    /// The arguments of all actions side by side, since some providers take no choice of schemas.
    fn schema(&self) -> Value {
        let names: Vec<_> = self.actions.iter().map(|action| action.name).collect();
        let mut properties = Map::new();
        properties.insert(ACTION.to_owned(), json!({"type": "string", "enum": names}));
        for (name, property) in self.actions.iter().flat_map(Action::parameters) {
            keep_only_type(properties.entry(name).or_insert_with(|| property.clone()));
        }
        json!({"type": "object", "properties": properties, "required": [ACTION]})
    }

    /// Handlers speak of one another by their own names.
    fn renamed(&self, mut text: String) -> String {
        for action in self.actions.iter().filter(|action| action.name != action.spec.name) {
            text = text.replace(&action.spec.name, &format!("{NAME}'s action {}", action.name));
        }
        text
    }

    fn no_such_action(&self, asked: Option<&Value>) -> Reply {
        let cause = match asked {
            Some(asked) => format!("There is no action {}.", shorten(&asked.to_string(), 80)),
            None => format!("`{ACTION}` is missing."),
        };
        Reply::refused(format!(
            "{cause} Give one of these as `{ACTION}`, and its arguments beside it:\n{}",
            self.signatures()
        ))
    }
}

#[async_trait]
impl Tool for SkillChange {
    fn spec(&self) -> Spec {
        let only_adds = self.actions.iter().all(|action| action.spec.effect == Effect::Adds);
        let effect = if only_adds { Effect::Adds } else { Effect::Destroys };
        let description = format!("{DESCRIPTION}{}", self.signatures());
        let mut spec = Spec::new::<()>(NAME, &description, effect, Access::Writers);
        spec.schema = self.schema();
        spec
    }

    async fn call(&self, context: Context<'_>, arguments: Value) -> Result<Reply, BoxError> {
        let Value::Object(mut arguments) = arguments else { return Ok(self.no_such_action(None)) };
        let asked = arguments.shift_remove(ACTION);
        let Some(action) = asked.as_ref().and_then(Value::as_str).and_then(|a| self.action(a))
        else {
            return Ok(self.no_such_action(asked.as_ref()));
        };

        // Some models fill in every argument of the schema, and leave blank those of other actions.
        arguments.retain(|name, value| action.takes(name) || !is_blank(value));
        let mut reply = match action.mistake_in(&arguments) {
            Some(mistake) => Reply::refused(format!("{mistake}\n\n{}", action.usage())),
            None => action.handler.call(context, arguments.into()).await?,
        };
        reply.content = self.renamed(reply.content);
        Ok(reply)
    }
}

impl Action {
    fn parameters(&self) -> impl Iterator<Item = (&String, &Value)> {
        self.spec.schema["properties"].as_object().into_iter().flatten()
    }

    fn takes(&self, argument: &str) -> bool {
        self.parameters().any(|(name, _)| name == argument)
    }

    fn needs(&self, argument: &str) -> bool {
        let required = self.spec.schema["required"].as_array();
        required.is_some_and(|required| required.iter().any(|name| name == argument))
    }

    /// Such as `edit(name,old,new,resource?,all?)`.
    fn signature(&self) -> String {
        let mut parameters = Vec::new();
        for (name, _) in self.parameters() {
            let mark = if self.needs(name) { "" } else { "?" };
            parameters.push(format!("{name}{mark}"));
        }
        format!("{}({})", self.name, parameters.join(","))
    }

    /// All that the default profile's definition says.
    fn usage(&self) -> String {
        let mut lines = vec![format!("{}: {}", self.signature(), self.spec.description)];
        for (name, property) in self.parameters() {
            let meaning = property["description"].as_str().unwrap_or_default();
            lines.push(format!("- {name}: {meaning}"));
        }
        lines.join("\n")
    }

    fn mistake_in(&self, arguments: &Map<String, Value>) -> Option<String> {
        if let Some(unknown) = arguments.keys().find(|name| !self.takes(name)) {
            return Some(format!("The action {} takes no {:?}.", self.name, shorten(unknown, 80)));
        }
        let is_left_out = |name: &str| arguments.get(name).is_none_or(Value::is_null);
        let (missing, _) =
            self.parameters().find(|(name, _)| self.needs(name) && is_left_out(name))?;
        Some(format!("The action {} needs {missing:?}.", self.name))
    }
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        _ => false,
    }
}
