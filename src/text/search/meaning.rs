//! What a model made of a text.

/// How much the text as a whole counts beside its rare words.
const WHOLE_SHARE: f32 = 1.0 / 3.0;

#[derive(Debug, Clone)]
pub(crate) struct Meaning {
    /// Vectors of different models cannot be compared.
    pub model_id: String,
    pub whole: Vec<f32>,
    /// What each word adds to `whole`. With none, only that counts.
    pub words: Vec<(String, Vec<f32>)>,
}

/// A vector to compare stored ones with. Whole numbers are what makes a scan of them all quick.
pub(crate) struct Direction {
    pub(super) values: Vec<i16>,
    /// Turns a dot product with `values` into one with a vector of length 1.
    pub(super) scale: f32,
}

impl Meaning {
    /// Leans towards the words that are rare in an index. A model cannot know that a name which is
    /// in half of the notes says little about which of them is wanted.
    pub(super) fn direction(&self, rarity: impl Fn(&str) -> f32) -> Direction {
        let mut rare = vec![0.0; self.whole.len()];
        for (word, vector) in &self.words {
            let rarity = rarity(word);
            rare.iter_mut().zip(vector).for_each(|(sum, value)| *sum += rarity * value);
        }
        let (rare_length, whole_length) = (length(&rare), length(&self.whole));
        let mixed = rare.iter().zip(&self.whole);
        let mixed =
            mixed.map(|(rare, whole)| rare / rare_length + WHOLE_SHARE * whole / whole_length);
        Direction::of(&mixed.collect::<Vec<_>>())
    }
}

impl Direction {
    /// The values lie within ±127.
    pub fn of(vector: &[f32]) -> Self {
        let largest = vector.iter().fold(f32::MIN_POSITIVE, |most, value| most.max(value.abs()));
        let rounded: Vec<_> = vector.iter().map(|it| (it / largest * 127.0).round()).collect();
        Self {
            scale: 1.0 / length(&rounded),
            values: rounded.iter().map(|it| *it as i16).collect(),
        }
    }
}

/// Never 0.
fn length(vector: &[f32]) -> f32 {
    vector.iter().map(|value| value * value).sum::<f32>().sqrt().max(1e-9)
}
