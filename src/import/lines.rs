//! Reads JSON Lines as a stream, so that a file of any size needs the memory of one line.

use std::{
    fs::File,
    io::{BufRead, BufReader, Read},
    path::Path,
};

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::de::IgnoredAny;

use super::record::{Fields, Parsed, Sink, Skip};
use crate::{
    Error, Result,
    text::json::{MAX_VALUES, check_count},
};

const LINE_LIMIT_BYTES: usize = 16 << 20;

/// Calls `each` with the line number and text of every JSON value, or with why a line has none.
pub(super) fn read(
    path: &Path,
    sink: &mut dyn Sink,
    mut each: impl FnMut(&mut dyn Sink, usize, Parsed<&str>) -> Result<()>,
) -> Result<()> {
    let unreadable = |cause| Error::unreadable(path, cause);
    let file = File::open(path).map_err(unreadable)?;
    let total = file.metadata().map_err(unreadable)?.len();
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(file);
    let (mut reader, mut bytes) = (BufReader::new(decoded), Vec::new());
    for number in 1.. {
        bytes.clear();
        let mut line = reader.by_ref().take(LINE_LIMIT_BYTES as u64 + 1);
        if line.read_until(b'\n', &mut bytes).map_err(unreadable)? == 0 {
            break;
        }
        sink.advance(bytes.len(), total);
        if bytes.len() > LINE_LIMIT_BYTES {
            return Err(Error::input(
                "too-large",
                format!("line {number} of `{}` is over {LINE_LIMIT_BYTES} bytes", path.display()),
                "put one record on each line; importing again adds nothing twice",
            ));
        }
        values(&bytes).into_iter().try_for_each(|json| each(sink, number, json))?;
    }
    Ok(())
}

/// The fields of the object that `json` spells.
pub(super) fn fields(json: &str) -> Parsed<Fields> {
    check_count(json.as_bytes()).map_err(|cause| Skip::Bad(cause.to_string()))?;
    Fields::of(serde_json::from_str(json).map_err(not_json)?)
}

/// The values on a line. Joined files leave two on one line, or a byte order mark between them.
fn values(line: &[u8]) -> Vec<Parsed<&str>> {
    let Ok(mut rest) = str::from_utf8(line) else {
        return vec![Err(Skip::Bad("the line is not UTF-8 text".to_owned()))];
    };
    let mut values = Vec::new();
    loop {
        rest = rest.trim_start_matches(|next: char| next.is_whitespace() || next == '\u{feff}');
        let mut stream = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
        match stream.next() {
            None => return values,
            // One fault spoils the line: what came before it may be a piece of a longer value.
            Some(Err(cause)) => return vec![Err(not_json(cause))],
            Some(Ok(_)) if values.len() == MAX_VALUES => {
                return vec![Err(Skip::Bad(format!("the line has over {MAX_VALUES} JSON values")))];
            }
            Some(Ok(_)) => {
                let (value, after) = rest.split_at(stream.byte_offset());
                values.push(Ok(value));
                rest = after;
            }
        }
    }
}

fn not_json(cause: serde_json::Error) -> Skip {
    let cause = cause.to_string();
    let cause = cause.split(" at line ").next().unwrap_or_default();
    Skip::Bad(format!("not one JSON object on a line: {cause}"))
}
