//! The values behind a cluster's masks. Six `0 Error(s)` and one `2 Error(s)` are one message, and
//! the `2` is the news.

use std::ops::Range;

use crate::tasks::filter::is_date_word;

/// Later masks of a line are not followed.
const COLUMN_LIMIT: usize = 12;
/// Further values of one mask are only counted together.
const VALUE_LIMIT: usize = 12;
const VALUE_LIMIT_BYTES: usize = 24;

/// What stood at one mask, over all of a cluster's lines.
#[derive(Debug, Clone)]
struct Column {
    /// Among the line's masked values.
    place: usize,
    values: Vec<Value>,
    others: u64,
}

#[derive(Debug, Clone)]
pub(super) struct Value {
    pub text: Box<[u8]>,
    pub count: u64,
    /// The number and a quote of its first line, unless that is the cluster's first.
    pub example: Option<(u64, String)>,
    /// Whether a question or a keyword names it.
    pub is_asked: bool,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Values {
    columns: Vec<Column>,
}

impl Values {
    /// From a cluster's first line and its masked ranges. Dates and times are left out.
    pub fn of(line: &[u8], masked: &[Range<usize>], asked: &[String]) -> Self {
        let text = |place: usize| masked.get(place).map_or(&[][..], |range| &line[range.clone()]);
        let is_value = |&place: &usize| {
            let is_by_a_month =
                [place.wrapping_sub(1), place, place + 1].map(text).into_iter().any(is_date_word);
            let is_fraction = place > 0
                && text(place - 1).contains(&b':')
                && line[masked[place].start - 1] == b',';
            let separators = text(place).iter().filter(|byte| b"-/".contains(byte)).count();
            !(is_by_a_month || is_fraction || separators > 1 || text(place).contains(&b':'))
                && text(place).len() <= VALUE_LIMIT_BYTES
                && !(text(place).len() >= 10 && text(place)[..10].iter().all(u8::is_ascii_digit))
        };
        let column =
            |place| Column { place, values: vec![Value::new(text(place), None, asked)], others: 0 };
        Self {
            columns: (0..masked.len()).filter(is_value).take(COLUMN_LIMIT).map(column).collect(),
        }
    }

    /// Counts one more line. Returns how many more bytes are held.
    pub fn add(
        &mut self,
        line: &[u8],
        masked: &[Range<usize>],
        asked: &[String],
        example: impl Fn(usize) -> (u64, String),
    ) -> usize {
        let mut held_bytes = 0;
        for Column { place, values, others } in &mut self.columns {
            let Some(range) = masked.get(*place) else { continue };
            let text = &line[range.clone()];
            if let Some(known) = values.iter_mut().find(|value| *value.text == *text) {
                known.count += 1;
            } else if text.len() <= VALUE_LIMIT_BYTES
                && (values.len() < VALUE_LIMIT || is_among(text, asked))
            {
                let value = Value::new(text, Some(example(range.start)), asked);
                held_bytes += value.size();
                values.push(value);
            } else {
                *others += 1;
            }
        }
        // Ids and durations differ from line to line, so none of them is rare.
        self.columns.retain(|column| {
            !asked.is_empty() || column.others <= column.values.iter().map(|it| it.count).sum()
        });
        held_bytes
    }

    /// The values that are asked for, and then the others of the column that tells most, the rarest
    /// first.
    pub fn telling(&self) -> Vec<&Value> {
        let tells = |column: &&Column| {
            let most = column.values.iter().map(|value| value.count).max().unwrap_or(0);
            let lines = column.values.iter().map(|value| value.count).sum::<u64>() + column.others;
            let kinds = column.values.len() as u64;
            kinds > 1
                && (kinds == 2 || 2 * most >= lines || column.others == 0 && 2 * kinds <= lines)
        };
        let mut columns: Vec<_> = self.columns.iter().filter(tells).collect();
        columns.sort_by_key(|column| column.values.iter().map(|value| value.count).min());
        let mut rare: Vec<_> = columns.iter().take(2).flat_map(|column| &column.values).collect();
        rare.sort_by_key(|value| value.count);
        let asked = self.columns.iter().flat_map(|it| &it.values).filter(|value| value.is_asked);
        asked.chain(rare.into_iter().filter(|value| !value.is_asked)).collect()
    }

    pub fn size(&self) -> usize {
        self.columns.iter().flat_map(|column| &column.values).map(Value::size).sum()
    }
}

impl Value {
    fn new(text: &[u8], example: Option<(u64, String)>, asked: &[String]) -> Self {
        Self { text: text.into(), count: 1, example, is_asked: is_among(text, asked) }
    }

    fn size(&self) -> usize {
        2 * size_of::<Self>() + self.example.as_ref().map_or(0, |(_, quote)| quote.len())
    }
}

fn is_among(text: &[u8], asked: &[String]) -> bool {
    asked.iter().any(|word| word.as_bytes().eq_ignore_ascii_case(text))
}
