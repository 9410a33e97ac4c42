//! A tool's definition in each provider's shape.

use std::{fmt, str::FromStr};

use serde_json::{Map, Value, json};
use skills_core::tool::{Effect, Spec};

/// The keywords that Gemini's subset of OpenAPI schemas takes. It refuses any other.
const GEMINI_KEYWORDS: [&str; 12] = [
    "type",
    "description",
    "enum",
    "properties",
    "required",
    "items",
    "anyOf",
    "nullable",
    "minimum",
    "maximum",
    "minItems",
    "maxItems",
];

/// A provider's way to define a tool.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A Chat Completions function in strict mode, where `null` stands for "left out".
    #[default]
    OpenAi,
    /// A Messages API tool.
    Anthropic,
    /// A function declaration.
    Gemini,
    /// A Model Context Protocol tool, with annotations.
    Mcp,
}

impl Format {
    /// Every format.
    pub const ALL: &[Self] = &[Self::OpenAi, Self::Anthropic, Self::Gemini, Self::Mcp];

    /// Its name on a command line.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::Mcp => "mcp",
        }
    }

    /// The definition to send to the provider.
    pub fn shape(self, tool: &Spec) -> Value {
        let Spec { name, description, effect, .. } = tool;
        let schema = self.schema(&tool.schema);
        match self {
            Self::OpenAi => json!({
                "type": "function",
                "function": {
                    "name": name, "description": description, "parameters": schema, "strict": true,
                },
            }),
            Self::Anthropic => {
                json!({"name": name, "description": description, "input_schema": schema})
            }
            Self::Gemini => json!({"name": name, "description": description, "parameters": schema}),
            Self::Mcp => json!({
                "name": name,
                "description": description,
                "inputSchema": schema,
                "annotations": {
                    "readOnlyHint": *effect == Effect::Reads,
                    "destructiveHint": *effect == Effect::Destroys,
                    "openWorldHint": false,
                },
            }),
        }
    }

    /// A JSON Schema with no references, cut to what the provider accepts.
    pub fn schema(self, schema: &Value) -> Value {
        let mut schema = schema.clone();
        self.adapt(&mut schema);
        schema
    }

    fn adapt(self, schema: &mut Value) {
        let Some(schema) = schema.as_object_mut() else { return };
        simplify(schema);
        for (keyword, value) in schema.iter_mut() {
            match (keyword.as_str(), value) {
                ("properties", Value::Object(all)) => all.values_mut().for_each(|v| self.adapt(v)),
                ("anyOf", Value::Array(all)) => all.iter_mut().for_each(|v| self.adapt(v)),
                ("items", item) => self.adapt(item),
                _ => {}
            }
        }
        match self {
            Self::OpenAi => make_strict(schema),
            Self::Gemini => schema.retain(|keyword, _| GEMINI_KEYWORDS.contains(&keyword.as_str())),
            Self::Anthropic | Self::Mcp => {}
        }
    }
}

/// Takes out what `schemars` says of Rust rather than of the argument: `null` for an `Option`,
/// formats such as `uint`, and a documented enum as a choice of constants.
fn simplify(schema: &mut Map<String, Value>) {
    if let Some(Value::Array(choices)) = schema.shift_remove("oneOf") {
        let constants: Option<Vec<_>> = choices.iter().map(|c| c.get("const").cloned()).collect();
        match constants {
            Some(constants) => schema.extend(enumeration(constants)),
            None => drop(schema.insert("anyOf".to_owned(), choices.into())),
        }
    }
    for keyword in ["type", "enum", "anyOf"] {
        if let Some(Value::Array(choices)) = schema.get_mut(keyword) {
            let is_null = |choice: &Value| match keyword {
                "type" => choice == "null",
                "enum" => choice.is_null(),
                _ => choice["type"] == "null",
            };
            choices.retain(|choice| !is_null(choice));
        }
    }
    if let Some([only]) = schema.get("type").and_then(Value::as_array).map(Vec::as_slice) {
        schema["type"] = only.clone();
    }
    if let Some([Value::Object(only)]) =
        schema.get("anyOf").and_then(Value::as_array).map(Vec::as_slice)
    {
        let only = only.clone();
        schema.shift_remove("anyOf");
        for (keyword, value) in only {
            schema.entry(keyword).or_insert(value);
        }
        simplify(schema);
    }
    schema.retain(|keyword, _| !matches!(keyword.as_str(), "format" | "default"));
    if schema.get("type").is_some_and(|kind| kind == "object") {
        schema.entry("properties").or_insert_with(|| json!({}));
    }
}

fn enumeration(constants: Vec<Value>) -> [(String, Value); 2] {
    [("type".to_owned(), "string".into()), ("enum".to_owned(), constants.into())]
}

/// Strict mode requires every property, so an optional one may be `null` instead.
fn make_strict(schema: &mut Map<String, Value>) {
    schema.retain(|keyword, _| !matches!(keyword.as_str(), "minLength" | "maxLength"));
    let required = schema.get("required").and_then(Value::as_array).cloned().unwrap_or_default();
    let Some(Value::Object(properties)) = schema.get_mut("properties") else { return };
    for (name, property) in properties.iter_mut() {
        if required.iter().any(|required| required == name) {
            continue;
        }
        if let Some(kind @ Value::String(_)) = property.get_mut("type") {
            *kind = json!([kind, "null"]);
        }
        for (keyword, null) in [("enum", Value::Null), ("anyOf", json!({"type": "null"}))] {
            if let Some(Value::Array(choices)) = property.get_mut(keyword) {
                choices.push(null);
            }
        }
    }
    let all: Vec<_> = properties.keys().cloned().collect();
    schema.insert("required".to_owned(), all.into());
    schema.insert("additionalProperties".to_owned(), false.into());
}

impl FromStr for Format {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let known = Self::ALL.iter().copied().find(|format| format.as_str() == name);
        known.ok_or_else(|| format!("{name:?} is no format; use openai, anthropic, gemini or mcp"))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
