//! Edits of a TOML file. Each returns the new text.

use std::ops::Range;

use serde_json::Value;
use skills_core::Problem;
use toml_edit::{Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, TomlError};

use super::{SettingsFile, nested};

pub(super) fn value(file: &SettingsFile) -> Result<Value, Problem> {
    ::toml::from_str(file.text()).map_err(|error| not_toml(file, error.message(), error.span()))
}

pub(super) fn set(file: &SettingsFile, keys: &[&str], value: Value) -> Result<String, Problem> {
    if keys.is_empty() {
        return Ok(file.text().to_owned());
    }
    let mut document = parse(file)?;
    // The keys before `depth` name what is there already, and the others are new.
    let mut depth = 0;
    while depth + 1 < keys.len() && find(&mut document, &keys[..=depth]).is_some() {
        depth += 1;
    }
    let not_a_table = || file.wrong_kind(&keys[..depth], "a table");
    let parent = find(&mut document, &keys[..depth]).ok_or_else(not_a_table)?;

    let value = nested(&keys[depth + 1..], value);
    let mut item = if parent.is_inline_table() { inline(value).into() } else { block(value) };
    let table = parent.as_table_like_mut().ok_or_else(not_a_table)?;
    if let Some(old) = table.get_mut(keys[depth]) {
        // Any comment on its line stays.
        if let (Some(old), Some(new)) = (old.as_value(), item.as_value_mut()) {
            *new.decor_mut() = old.decor().clone();
        }
        *old = item;
    } else {
        table.insert(keys[depth], item);
    }
    Ok(text(file, &document))
}

pub(super) fn push(file: &SettingsFile, keys: &[&str], element: Value) -> Result<String, Problem> {
    let mut document = parse(file)?;
    match (find(&mut document, keys), element) {
        (Some(Item::ArrayOfTables(tables)), Value::Object(members)) => tables.push(table(members)),
        (Some(Item::Value(toml_edit::Value::Array(list))), element) => list.push(inline(element)),
        _ => return Err(file.wrong_kind(keys, "a list")),
    }
    Ok(text(file, &document))
}

pub(super) fn remove(file: &SettingsFile, keys: &[&str]) -> Result<String, Problem> {
    let mut document = parse(file)?;
    let mut comments = String::new();
    for (depth, key) in keys.iter().enumerate().rev() {
        let Some(parent) = find(&mut document, &keys[..depth]) else { break };
        comments.insert_str(0, &take(parent, key));
        if !is_empty(parent) {
            hide_bare_header(parent);
            break;
        }
    }
    // The comments above a table go with it, but are the user's.
    if comments.contains('#') {
        document.set_trailing(comments + document.trailing().as_str().unwrap_or_default());
    }
    Ok(text(file, &document))
}

fn parse(file: &SettingsFile) -> Result<DocumentMut, Problem> {
    file.text().parse().map_err(|error: TomlError| not_toml(file, error.message(), error.span()))
}

/// The document's text, with the line ends that the file had.
fn text(file: &SettingsFile, document: &DocumentMut) -> String {
    let text = document.to_string();
    if file.text().contains("\r\n") {
        text.replace("\r\n", "\n").replace('\n', "\r\n")
    } else {
        text
    }
}

fn find<'a>(document: &'a mut DocumentMut, keys: &[&str]) -> Option<&'a mut Item> {
    let mut item = document.as_item_mut();
    for key in keys {
        item = if item.is_table_like() {
            item.as_table_like_mut()?.get_mut(key)?
        } else {
            item.get_mut(key.parse::<usize>().ok()?)?
        };
    }
    Some(item)
}

/// Takes `key` out of a table or a list, and returns the text that stood above its header.
fn take(parent: &mut Item, key: &str) -> String {
    match (parent, key.parse::<usize>()) {
        (Item::ArrayOfTables(tables), Ok(position)) => above(&tables.remove(position)).to_owned(),
        (Item::Value(toml_edit::Value::Array(list)), Ok(position)) => {
            list.remove(position);
            String::new()
        }
        (parent, _) => match parent.as_table_like_mut().and_then(|table| table.remove(key)) {
            Some(Item::Table(table)) => above(&table).to_owned(),
            _ => String::new(),
        },
    }
}

fn above(table: &Table) -> &str {
    table.decor().prefix().and_then(|text| text.as_str()).unwrap_or_default()
}

fn is_empty(container: &Item) -> bool {
    match container {
        Item::ArrayOfTables(tables) => tables.is_empty(),
        Item::Value(toml_edit::Value::Array(list)) => list.is_empty(),
        other => other.as_table_like().is_some_and(toml_edit::TableLike::is_empty),
    }
}

/// A table that is left with only other tables in it needs no header of its own.
fn hide_bare_header(item: &mut Item) {
    if let Item::Table(table) = item
        && !above(table).contains('#')
    {
        table.set_implicit(true);
    }
}

/// A value as it is written under a header: an object is a table, with a header of its own.
fn block(value: Value) -> Item {
    match value {
        Value::Object(members) => Item::Table(table(members)),
        Value::Array(elements) if elements.first().is_some_and(Value::is_object) => {
            let tables = elements.into_iter().filter_map(|it| block(it).into_table().ok());
            Item::ArrayOfTables(ArrayOfTables::from_iter(tables))
        }
        other => inline(other).into(),
    }
}

fn table(members: serde_json::Map<String, Value>) -> Table {
    let mut table = Table::from_iter(members.into_iter().map(|(key, value)| (key, block(value))));
    table.set_implicit(true);
    table
}

/// A value as it is written on one line. TOML has no null, which becomes an empty string.
fn inline(value: Value) -> toml_edit::Value {
    match value {
        Value::Null => "".into(),
        Value::Bool(flag) => flag.into(),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => whole.into(),
            None => number.as_f64().unwrap_or_default().into(),
        },
        Value::String(text) => text.into(),
        Value::Array(elements) => Array::from_iter(elements.into_iter().map(inline)).into(),
        Value::Object(members) => {
            let members = members.into_iter().map(|(key, value)| (key, inline(value)));
            InlineTable::from_iter(members).into()
        }
    }
}

fn not_toml(file: &SettingsFile, cause: &str, span: Option<Range<usize>>) -> Problem {
    let before = file.text().bytes().take(span.map_or(0, |span| span.start));
    let line = before.filter(|byte| *byte == b'\n').count() + 1;
    file.invalid(format!("this is not TOML: {cause}")).on_line(line)
}
