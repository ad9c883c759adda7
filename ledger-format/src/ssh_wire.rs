//! The SSH wire encoding (RFC 4251), as far as keys, signatures and ssh-agent need it.

/// `prefix`, then each string behind its big-endian length.
pub fn strings(prefix: &[u8], strings: &[&[u8]]) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(96);
    bytes.extend(prefix);
    for string in strings {
        bytes.extend((string.len() as u32).to_be_bytes());
        bytes.extend(*string);
    }
    bytes
}

/// Takes one string off the front of `bytes`.
pub fn take_string<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let (length, rest) = bytes.split_first_chunk()?;
    let (string, rest) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)?;
    *bytes = rest;
    Some(string)
}

/// A big-endian number as the content of an `mpint`.
pub(crate) fn mpint(number: &[u8]) -> Vec<u8> {
    let digits = without_leading_zeros(number);
    let sign: &[u8] = if digits.first().is_some_and(|first| *first >= 0x80) { &[0] } else { &[] };
    [sign, digits].concat()
}

/// Takes an `mpint` of at most 256 bits off the front of `bytes`.
pub(crate) fn take_scalar(bytes: &mut &[u8]) -> Option<[u8; 32]> {
    let (digits, mut scalar) = (without_leading_zeros(take_string(bytes)?), [0; 32]);
    scalar[32_usize.checked_sub(digits.len())?..].copy_from_slice(digits);
    Some(scalar)
}

fn without_leading_zeros(number: &[u8]) -> &[u8] {
    &number[number.iter().take_while(|byte| **byte == 0).count()..]
}
