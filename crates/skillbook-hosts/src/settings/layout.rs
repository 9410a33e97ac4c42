//! Adds members to a user's JSON and takes them out again, in the layout that the user chose.
//!
//! The parser's own edits give each new member a line, and leave that line end behind when it goes.

use jsonc_parser::cst::{CstArray, CstInputValue, CstNode, CstObject, CstRootNode};
use serde_json::Value;

/// The text of `root` with one more element in `list`.
pub(super) fn with_element(root: &CstRootNode, list: &CstArray, value: Value) -> String {
    if let Some(end) = end_of_inline_members(&list.clone().into()) {
        return spliced(root, end, &format!(", {value}"));
    }
    list.append(input(value));
    root.to_string()
}

/// The text of `root` with one more member in `object`.
pub(super) fn with_member(
    root: &CstRootNode,
    object: &CstObject,
    key: &str,
    value: Value,
) -> String {
    if let Some(end) = end_of_inline_members(&object.clone().into()) {
        return spliced(root, end, &format!(", {}: {value}", Value::from(key)));
    }
    object.append(key, input(value));
    root.to_string()
}

pub(super) fn remove(member: impl Into<CstNode>) {
    let member = member.into();
    // If the closing bracket is on its line, the line end before it came with it.
    let is_bracketed = member.next_siblings().all(|next| next.is_whitespace() || next.is_token());
    let line_end = previous_visible(&member).filter(|node| is_bracketed && node.is_newline());
    let ends_comment = line_end.as_ref().and_then(previous_visible).is_some_and(|n| n.is_comment());
    member.remove();
    if let Some(line_end) = line_end.filter(|_| !ends_comment) {
        line_end.remove();
    }
}

/// A value in the form that the parser's edits take.
pub(super) fn input(value: Value) -> CstInputValue {
    match value {
        Value::Null => CstInputValue::Null,
        Value::Bool(flag) => CstInputValue::Bool(flag),
        Value::Number(number) => CstInputValue::Number(number.to_string()),
        Value::String(text) => CstInputValue::String(text),
        Value::Array(items) => CstInputValue::Array(items.into_iter().map(input).collect()),
        Value::Object(members) => {
            CstInputValue::Object(members.into_iter().map(|(key, v)| (key, input(v))).collect())
        }
    }
}

fn previous_visible(node: &CstNode) -> Option<CstNode> {
    node.previous_siblings().find(|sibling| !sibling.is_whitespace())
}

/// The offset after the last member, if the members do not have a line each.
fn end_of_inline_members(container: &CstNode) -> Option<usize> {
    if container.children().iter().any(CstNode::is_newline) {
        return None;
    }
    let last = container.children_exclude_trivia_and_tokens().pop()?;
    let mut end = last.to_string().len();
    for node in last.ancestors().map(CstNode::from).chain([last.clone()]) {
        end += node.previous_siblings().map(|sibling| sibling.to_string().len()).sum::<usize>();
    }
    Some(end)
}

fn spliced(root: &CstRootNode, offset: usize, addition: &str) -> String {
    let mut text = root.to_string();
    text.insert_str(offset, addition);
    text
}
