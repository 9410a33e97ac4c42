//! Writes findings in SARIF, which code-scanning services and editors read.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{Finding, Severity, rules};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const ESCAPED_IN_PATH: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// A SARIF 2.1.0 log of one run. A high finding is an `error`, a medium one a `warning`, and a low
/// one a `note`.
pub fn sarif(findings: &[Finding]) -> Value {
    let mut rules = Vec::new();
    for (id, code) in rules::codes() {
        rules.push(json!({
            "id": id,
            "shortDescription": {"text": code.summary},
            "help": {"text": code.help},
            "properties": {"tags": ["security"]},
        }));
    }
    let driver = json!({"name": "skillbook", "version": env!("CARGO_PKG_VERSION"), "rules": rules});
    let results: Vec<_> = findings.iter().map(result).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{"tool": {"driver": driver}, "results": results}],
    })
}

fn result(finding: &Finding) -> Value {
    let level = match finding.severity {
        Severity::High => "error",
        Severity::Medium => "warning",
        Severity::Low => "note",
    };
    json!({
        "ruleId": finding.code,
        "level": level,
        "message": {"text": literal(&finding.message)},
        "locations": [{"physicalLocation": {
            "artifactLocation": {"uri": uri(&finding.path)},
            "region": {"startLine": finding.line},
        }}],
        "properties": {"skill": finding.skill},
    })
}

/// In a SARIF message, brackets make a link and braces a placeholder.
fn literal(message: &str) -> String {
    let mut text = String::with_capacity(message.len());
    for c in message.chars() {
        match c {
            '[' | ']' | '\\' => text.push('\\'),
            '{' | '}' => text.push(c),
            _ => {}
        }
        text.push(c);
    }
    text
}

fn uri(path: &str) -> String {
    let is_absolute = std::path::Path::new(path).is_absolute();
    let path = path.replace(std::path::MAIN_SEPARATOR, "/");
    let path = path.trim_start_matches("./").trim_start_matches('/');
    let encoded = utf8_percent_encode(path, ESCAPED_IN_PATH);
    if is_absolute { format!("file:///{encoded}") } else { encoded.to_string() }
}
