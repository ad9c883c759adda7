//! One event as one line of JSON.

use std::{borrow::Cow, fmt, marker::PhantomData};

use base64_simd::STANDARD as BASE64;
use serde::{Deserialize, Deserializer, Serialize, de};

use crate::{Content, Flaw, MAX_CONTENT_PIECES, Record, encoding};

/// The longest line, its line break included.
pub const MAX_LINE_BYTES: usize = 16 << 20;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Line<'a> {
    #[serde(borrow)]
    event: Cow<'a, str>,
    #[serde(borrow)]
    signature: Cow<'a, str>,
    /// Boxed, so that a line of nothing but nulls takes little more memory than its length.
    #[serde(borrow)]
    content: Vec<Option<Box<Object<Piece<'a>>>>>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Piece<'a> {
    #[serde(borrow)]
    salt: Cow<'a, str>,
    #[serde(borrow)]
    text: Cow<'a, str>,
}

/// A struct that must be written as a JSON object. Left alone, serde would also take an array.
#[derive(Serialize)]
#[serde(transparent)]
struct Object<T>(T);

impl Record {
    /// The record as a line, with its line break.
    pub fn to_line(&self) -> Vec<u8> {
        let line = Line {
            event: BASE64.encode_to_string(self.signed_bytes()).into(),
            signature: BASE64.encode_to_string(encoding::encode(self.signature())).into(),
            content: self
                .content()
                .iter()
                .map(|piece| piece.as_ref().map(|piece| Object(Piece::of(piece)).into()))
                .collect(),
        };
        // Strings and lists always serialise.
        let mut bytes = serde_json::to_vec(&line).unwrap_or_default();
        bytes.push(b'\n');
        bytes
    }

    /// Reads one line.
    pub fn from_line(bytes: &[u8]) -> Result<Self, Flaw> {
        if bytes.len() > MAX_LINE_BYTES {
            return Err(too_long());
        }
        // The parser's own message could quote text that the reader may not see.
        let Object::<Line>(line) = serde_json::from_slice(bytes)
            .map_err(|_| Flaw::encoding("the line is not the expected JSON"))?;
        let content = line
            .content
            .into_iter()
            .take(MAX_CONTENT_PIECES + 1)
            .map(|piece| piece.map(|piece| piece.0.into_content()).transpose());
        let signature = encoding::decode(&from_base64(&line.signature)?)?;
        Self::new(from_base64(&line.event)?, signature, content.collect::<Result<_, _>>()?)
    }
}

impl<'a> Piece<'a> {
    fn of(content: &'a Content) -> Self {
        Self {
            salt: BASE64.encode_to_string(content.salt).into(),
            text: content.text.as_str().into(),
        }
    }

    fn into_content(self) -> Result<Content, Flaw> {
        let salt = from_base64(&self.salt)?
            .try_into()
            .map_err(|_| Flaw::encoding("a salt is not 16 bytes"))?;
        Ok(Content { salt, text: self.text.into_owned() })
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Fields<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Fields<T> {
            type Value = T;

            fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.write_str("an object")
            }

            fn visit_map<A: de::MapAccess<'de>>(self, fields: A) -> Result<T, A::Error> {
                T::deserialize(de::value::MapAccessDeserializer::new(fields))
            }
        }

        deserializer.deserialize_map(Fields(PhantomData)).map(Self)
    }
}

pub(crate) fn too_long() -> Flaw {
    Flaw::encoding("the line is over the limit of 16 MiB")
}

fn from_base64(text: &str) -> Result<Vec<u8>, Flaw> {
    BASE64.decode_to_vec(text).map_err(|_| Flaw::encoding("a field is not base64"))
}
