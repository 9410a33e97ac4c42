//! Parses only the wanted keys of a JSON line. Most of a transcript is tools' output.

use std::{borrow::Cow, cell::Cell, fmt};

use serde::{
    Deserialize,
    de::{DeserializeSeed, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use serde_json::{Map, Value};

use super::tools;
use crate::hook::input::replace_lone_surrogates;

/// The most items of lists that one line keeps. Each takes far more memory than its text does.
const MAX_ITEMS: usize = 10_000;

/// The JSON in `line`, with only `keys` and the tools' keys in its objects, at any depth.
pub(crate) fn parse(line: &[u8], keys: &[&str]) -> Option<Value> {
    parse_strictly(line, keys).or_else(|| {
        // A host may have cut a tool's output in the middle of a character.
        let mut mended = String::from_utf8_lossy(line).into_owned().into_bytes();
        replace_lone_surrogates(&mut mended);
        parse_strictly(&mended, keys)
    })
}

fn parse_strictly(line: &[u8], keys: &[&str]) -> Option<Value> {
    let mut parser = serde_json::Deserializer::from_slice(line);
    let value = Sparse { keys, room: &Cell::new(MAX_ITEMS) }.deserialize(&mut parser).ok()?;
    parser.end().ok().map(|()| value)
}

#[derive(Clone, Copy)]
struct Sparse<'a> {
    keys: &'a [&'a str],
    /// How many more items of lists may be kept.
    room: &'a Cell<usize>,
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

impl<'de> DeserializeSeed<'de> for Sparse<'_> {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Sparse<'_> {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any JSON value")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Value, A::Error> {
        let mut object = Map::new();
        while let Some(Key(key)) = entries.next_key()? {
            if self.keys.contains(&&*key) || tools::KEYS.contains(&&*key) {
                object.insert(key.into_owned(), entries.next_value_seed(self)?);
            } else {
                entries.next_value::<IgnoredAny>()?;
            }
        }
        Ok(object.into())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Value, A::Error> {
        let mut list = Vec::new();
        while self.room.get() > 0 {
            let Some(item) = items.next_element_seed(self)? else { return Ok(list.into()) };
            list.push(item);
            self.room.set(self.room.get().saturating_sub(1));
        }
        while items.next_element::<IgnoredAny>()?.is_some() {}
        Ok(list.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(text.into())
    }

    fn visit_bool<E>(self, flag: bool) -> Result<Value, E> {
        Ok(flag.into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::Null)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::parse;

    #[test]
    fn it_keeps_the_wanted_keys_and_mends_half_characters() {
        let line = br#"{"a": [{"a": "\ud83d!", "b": 1}, -2, null], "b": {"a": true}}"#;
        assert_eq!(parse(line, &["a"]), Some(json!({"a": [{"a": "\u{fffd}!"}, -2, null]})));
        assert_eq!(parse(br#"{"a": 1}{"a"#, &["a"]), None);
    }
}
