//! The canonical encoding: one value has one spelling.

use bincode::{Decode, Encode, config, error::DecodeError};

use crate::Flaw;

/// Bounds what a forged length can make the decoder allocate. It counts memory, which exceeds the
/// encoded size, so it is far enough above `MAX_EVENT_BYTES` never to refuse a valid event.
const ALLOCATION_LIMIT_BYTES: usize = 64 << 20;

const CONFIG: config::Configuration<
    config::LittleEndian,
    config::Fixint,
    config::Limit<ALLOCATION_LIMIT_BYTES>,
> = config::standard().with_fixed_int_encoding().with_limit();

pub(crate) fn encode(value: &impl Encode) -> Vec<u8> {
    // Writing to memory cannot fail, and no type here has a fallible encoder.
    bincode::encode_to_vec(value, CONFIG).unwrap_or_default()
}

/// Fixed integers, strict tags and no maps leave no second spelling, so bytes that are fully
/// consumed are also equal when re-encoded. A property test holds that true.
pub(crate) fn decode<T: Decode<()>>(bytes: &[u8]) -> Result<T, Flaw> {
    match decode_start(bytes)? {
        (value, []) => Ok(value),
        _ => Err(Flaw::encoding("bytes follow the value")),
    }
}

/// The value that `bytes` begin with, and the bytes after it.
pub(crate) fn decode_start<T: Decode<()>>(bytes: &[u8]) -> Result<(T, &[u8]), Flaw> {
    match bincode::decode_from_slice(bytes, CONFIG) {
        Ok((value, consumed)) => Ok((value, &bytes[consumed..])),
        Err(DecodeError::UnexpectedVariant { .. }) => Err(Flaw::encoding(
            "it has an unknown tag, so it was written by a newer release of Credence, or altered",
        )),
        Err(_) => Err(Flaw::encoding("the bytes do not decode")),
    }
}
