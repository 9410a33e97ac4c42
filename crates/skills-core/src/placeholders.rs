//! Fills in the placeholders that skill bodies use.

const FOLDER: [&str; 3] = ["{baseDir}", "${CLAUDE_SKILL_DIR}", "${baseDir}"];
const ARGUMENTS: &str = "$ARGUMENTS";

/// Works in one pass, so a placeholder inside the arguments or the folder's name stays text.
pub(crate) fn expand(body: &str, folder: &str, arguments: Option<&str>) -> String {
    let mut expanded = String::with_capacity(body.len());
    let mut unplaced = arguments.filter(|arguments| !arguments.trim().is_empty());
    let mut rest = body;
    while let Some(at) = rest.find(['{', '$']) {
        expanded.push_str(&rest[..at]);
        rest = &rest[at..];
        let value;
        (value, rest) = if let Some(after) = FOLDER.iter().find_map(|f| rest.strip_prefix(f)) {
            (folder, after)
        } else if let Some(found) = arguments.and_then(|arguments| argument(rest, arguments)) {
            unplaced = None;
            found
        } else {
            rest.split_at(1)
        };
        expanded.push_str(value);
    }
    expanded.push_str(rest);
    if let Some(arguments) = unplaced {
        expanded.push_str("\n\nArguments: ");
        expanded.push_str(arguments);
    }
    expanded
}

/// If `text` starts with `$ARGUMENTS` or `$ARGUMENTS[n]`: its value, and the text after it.
fn argument<'a>(text: &'a str, arguments: &'a str) -> Option<(&'a str, &'a str)> {
    let after = text.strip_prefix(ARGUMENTS)?;
    if after.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_') {
        return None;
    }
    let indexed = after.strip_prefix('[').and_then(|inside| {
        let (index, after) = inside.split_at(inside.find(|c: char| !c.is_ascii_digit())?);
        let word = arguments.split_whitespace().nth(index.parse().ok()?);
        Some((word.unwrap_or_default(), after.strip_prefix(']')?))
    });
    indexed.or(Some((arguments, after)))
}
