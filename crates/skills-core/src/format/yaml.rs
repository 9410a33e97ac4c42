//! YAML into a small tree, within a budget, and text back into a YAML scalar.

use std::{
    cell::Cell,
    fmt::{self, Write},
};

use serde::de::{self, DeserializeSeed, Deserializer, VariantAccess, Visitor};
use serde_json::Value;

use super::{MAX_FRONTMATTER_BYTES, outline::same_key};
use crate::Problem;

/// What a document may expand to, in bytes of text plus [`NODE_COST`] for each node.
const BUDGET: usize = 1 << 20;
const NODE_COST: usize = 8;
/// The scanner's time is quadratic in the depth of brackets, so their number is bounded.
const MAX_BRACKETS: usize = 4096;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Node {
    Null,
    Text(String),
    /// A number or a boolean.
    Typed(String),
    /// A value under a `!tag`.
    Tagged(Box<Node>),
    List(Vec<Node>),
    /// Keeps repeated keys, so that no declaration is lost.
    Map(Vec<(String, Node)>),
}

#[derive(Debug)]
pub(super) enum Error {
    TooComplex,
    Syntax(serde_yaml::Error),
}

pub(super) fn parse(source: &str) -> Result<Node, Error> {
    super::plain::parse(source).map_or_else(|| parse_fully(source), Ok)
}

pub(super) fn parse_fully(source: &str) -> Result<Node, Error> {
    let brackets = memchr::memchr2_iter(b'[', b'{', source.as_bytes());
    if source.len() > 4 * MAX_FRONTMATTER_BYTES || brackets.count() > MAX_BRACKETS {
        return Err(Error::TooComplex);
    }
    let budget = Cell::new(BUDGET);
    Reader(&budget).deserialize(serde_yaml::Deserializer::from_str(source)).map_err(|error| {
        if budget.get() == 0 || error.to_string().contains("limit exceeded") {
            Error::TooComplex
        } else {
            Error::Syntax(error)
        }
    })
}

/// Writes `text` so that any YAML reader gives it back.
pub(super) fn scalar(text: &str) -> String {
    let is_keyword = ["y", "n", "yes", "no", "on", "off", "true", "false", "null"]
        .iter()
        .any(|keyword| text.eq_ignore_ascii_case(keyword));
    let is_plain = text.starts_with(char::is_alphabetic)
        && !text.ends_with([':', ' '])
        && !text.contains(needs_escape)
        && ![": ", " #", "---"].iter().any(|marker| text.contains(marker));
    if is_plain && !is_keyword { text.to_owned() } else { quoted(text) }
}

pub(super) fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => quoted.extend(['\\', c]),
            '\n' => quoted.push_str("\\n"),
            c if needs_escape(c) => _ = write!(quoted, "\\u{:04x}", u32::from(c)),
            c => quoted.push(c),
        }
    }
    // Some readers end the frontmatter at the first `---`, even inside a line.
    quoted.replace("---", "--\\x2d") + "\""
}

pub(super) fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

impl Error {
    pub(super) fn problem(&self, first_line: usize) -> Problem {
        match self {
            Self::TooComplex => Problem::error(
                "frontmatter-too-complex",
                "the frontmatter nests too deeply, or its aliases expand past 1 MiB",
                "write the values out, without aliases",
            )
            .on_line(first_line),
            Self::Syntax(error) => {
                let cause = error.to_string();
                let cause = cause.split(" at line ").next().unwrap_or_default();
                let message =
                    format!("the frontmatter is not YAML and cannot be repaired: {cause}");
                let offset = error.location().map_or(0, |place| place.line().saturating_sub(1));
                Problem::error("invalid-yaml", message, "write it as lines of `key: value`")
                    .on_line(first_line + offset)
            }
        }
    }
}

impl Node {
    pub(super) fn entries(&self) -> &[(String, Node)] {
        match self {
            Self::Map(entries) => entries,
            _ => &[],
        }
    }

    /// Every value of `key`, in any spelling.
    pub(super) fn all<'a>(&'a self, key: &'a str) -> impl DoubleEndedIterator<Item = &'a Node> {
        self.entries().iter().filter(move |(k, _)| same_key(k, key)).map(|(_, value)| value)
    }

    pub(super) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Typed(text) => Some(text),
            _ => None,
        }
    }

    /// A key that some mapping in the tree has twice.
    pub(super) fn repeated_key(&self) -> Option<&str> {
        let mut keys: Vec<_> = self.entries().iter().map(|(key, _)| key.as_str()).collect();
        keys.sort_unstable();
        let here = keys.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0]);
        here.or_else(|| self.entries().iter().find_map(|(_, value)| value.repeated_key()))
    }

    pub(super) fn to_json(&self) -> Value {
        match self {
            Self::Null => Value::Null,
            Self::Text(text) => text.as_str().into(),
            Self::Typed(text) => text.parse().unwrap_or_else(|_| text.as_str().into()),
            Self::Tagged(value) => value.to_json(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Map(entries) => entries.iter().map(|(k, v)| (k.clone(), v.to_json())).collect(),
        }
    }
}

/// Builds nodes while the budget lasts. Aliases are expanded through it, so they pay too.
#[derive(Clone, Copy)]
struct Reader<'a>(&'a Cell<usize>);

impl Reader<'_> {
    fn spend<E: de::Error>(self, cost: usize) -> Result<(), E> {
        self.0.set(self.0.get().saturating_sub(cost));
        if self.0.get() == 0 { Err(E::custom("over budget")) } else { Ok(()) }
    }
}

impl<'de> DeserializeSeed<'de> for Reader<'_> {
    type Value = Node;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Node, D::Error> {
        self.spend(NODE_COST)?;
        deserializer.deserialize_any(self)
    }
}

macro_rules! visit_typed {
    ($($method:ident: $type:ty),*) => {$(
        fn $method<E>(self, value: $type) -> Result<Node, E> {
            Ok(Node::Typed(format!("{value:?}")))
        }
    )*};
}

impl<'de> Visitor<'de> for Reader<'_> {
    type Value = Node;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any YAML value")
    }

    visit_typed!(visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);
    visit_typed!(visit_i128: i128, visit_u128: u128);

    fn visit_unit<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_none<E>(self) -> Result<Node, E> {
        Ok(Node::Null)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Node, E> {
        self.spend(text.len())?;
        Ok(Node::Text(text.to_owned()))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = access.next_element_seed(self)? {
            items.push(item);
        }
        Ok(Node::List(items))
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut access: A) -> Result<Node, A::Error> {
        let mut entries = Vec::new();
        let mut merged = Vec::new();
        while let Some((key, value)) = access.next_entry_seed(self, self)? {
            match (key.text().unwrap_or_default(), value) {
                ("<<", Node::Map(more)) => merged.extend(more),
                (key, value) => entries.push((key.to_owned(), value)),
            }
        }
        merged.retain(|(key, _)| entries.iter().all(|(own, _)| own != key));
        entries.append(&mut merged);
        Ok(Node::Map(entries))
    }

    fn visit_enum<A: de::EnumAccess<'de>>(self, access: A) -> Result<Node, A::Error> {
        let (_, value) = access.variant::<String>()?;
        Ok(Node::Tagged(Box::new(value.newtype_variant_seed(self)?)))
    }
}
