//! Edits of a JSON file. Each returns the new text.

use jsonc_parser::{
    ParseOptions,
    cst::{CstNode, CstRootNode},
    errors::ParseError,
};
use serde_json::Value;
use skills_core::Problem;

use super::{SettingsFile, layout, nested};

/// Comments and trailing commas, but nothing that would hide a slip.
const SYNTAX: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(super) fn value(file: &SettingsFile) -> Result<Value, Problem> {
    let parsed = jsonc_parser::parse_to_serde_value::<Option<Value>>(file.text(), &SYNTAX);
    Ok(parsed.map_err(|error| not_json(file, &error))?.unwrap_or_default())
}

pub(super) fn set(file: &SettingsFile, keys: &[&str], value: Value) -> Result<String, Problem> {
    let root = parse(file)?;
    let top = root.object_value_or_create().ok_or_else(|| file.wrong_kind(&[], "a JSON object"))?;
    let mut node = CstNode::from(top);
    for (depth, key) in keys.iter().enumerate() {
        let rest = &keys[depth + 1..];
        if let Some(inner) = child(&node, key).filter(|_| !rest.is_empty()) {
            node = inner;
            continue;
        }
        let object =
            node.as_object().ok_or_else(|| file.wrong_kind(&keys[..depth], "an object"))?;
        let Some(member) = object.get(key) else {
            return Ok(layout::with_member(&root, &object, key, nested(rest, value)));
        };
        member.set_value(layout::input(value));
        break;
    }
    Ok(root.to_string())
}

pub(super) fn push(file: &SettingsFile, keys: &[&str], element: Value) -> Result<String, Problem> {
    let root = parse(file)?;
    let list = find(&root, keys).and_then(|node| node.as_array());
    let list = list.ok_or_else(|| file.wrong_kind(keys, "a list"))?;
    Ok(layout::with_element(&root, &list, element))
}

pub(super) fn remove(file: &SettingsFile, keys: &[&str]) -> Result<String, Problem> {
    let root = parse(file)?;
    for length in (1..=keys.len()).rev() {
        let Some(node) = find(&root, &keys[..length]) else { break };
        if length < keys.len() && !is_blank(&node) {
            break;
        }
        // An object's member goes with its key.
        match node.parent().and_then(|parent| parent.as_object_prop()) {
            Some(member) => layout::remove(member),
            None => layout::remove(node),
        }
    }
    Ok(root.to_string())
}

fn parse(file: &SettingsFile) -> Result<CstRootNode, Problem> {
    CstRootNode::parse(file.text(), &SYNTAX).map_err(|error| not_json(file, &error))
}

fn find(root: &CstRootNode, keys: &[&str]) -> Option<CstNode> {
    let mut node = root.value()?;
    for key in keys {
        node = child(&node, key)?;
    }
    Some(node)
}

fn child(node: &CstNode, key: &str) -> Option<CstNode> {
    match node.as_array() {
        Some(list) => list.elements().get(key.parse::<usize>().ok()?).cloned(),
        None => node.as_object()?.get(key)?.value(),
    }
}

/// Whether a list or an object holds nothing, not even a comment.
fn is_blank(container: &CstNode) -> bool {
    let is_filler = |node: &CstNode| node.is_token() || node.is_whitespace() || node.is_newline();
    container.children().iter().all(is_filler)
}

fn not_json(file: &SettingsFile, error: &ParseError) -> Problem {
    file.invalid(format!("this is not JSON: {}", error.kind())).on_line(error.line_display())
}
