//! The small tree that both readers give.

use serde_json::Value;

use crate::format::outline::same_key;

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Node {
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

impl Node {
    pub(crate) fn entries(&self) -> &[(String, Node)] {
        match self {
            Self::Map(entries) => entries,
            _ => &[],
        }
    }

    /// Every value of `key`, in any spelling.
    pub(crate) fn all<'a>(&'a self, key: &'a str) -> impl DoubleEndedIterator<Item = &'a Node> {
        self.entries().iter().filter(move |(k, _)| same_key(k, key)).map(|(_, value)| value)
    }

    pub(crate) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) | Self::Typed(text) => Some(text),
            _ => None,
        }
    }

    /// A key that some mapping in the tree has twice.
    pub(crate) fn repeated_key(&self) -> Option<&str> {
        let mut keys: Vec<_> = self.entries().iter().map(|(key, _)| key.as_str()).collect();
        keys.sort_unstable();
        let here = keys.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0]);
        here.or_else(|| self.entries().iter().find_map(|(_, value)| value.repeated_key()))
    }

    pub(crate) fn to_json(&self) -> Value {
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
