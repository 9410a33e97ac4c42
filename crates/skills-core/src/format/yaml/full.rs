//! Reads any YAML with a full parser, within a budget.

use std::{cell::Cell, fmt};

use serde::de::{self, DeserializeSeed, Deserializer, VariantAccess, Visitor};

use super::Node;
use crate::{Problem, format::MAX_FRONTMATTER_BYTES};

/// What a document may expand to, in bytes of text plus [`NODE_COST`] for each node.
const BUDGET: usize = 1 << 20;
const NODE_COST: usize = 8;
/// The scanner's time is quadratic in the depth of brackets, so their number is bounded.
const MAX_BRACKETS: usize = 4096;

#[derive(Debug)]
pub(crate) enum Error {
    TooComplex,
    Syntax(serde_yaml::Error),
}

pub(super) fn parse(source: &str) -> Result<Node, Error> {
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

impl Error {
    pub(crate) fn problem(&self, first_line: usize) -> Problem {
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
