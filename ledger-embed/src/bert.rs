//! The BERT encoder: from tokens to one row of values for each.

use std::path::Path;

use ndarray::{Array1, Array2, ArrayView2, ArrayViewMut2, Axis, Slice, linalg::general_mat_mul};
use serde::Deserialize;

use crate::{Error, MAX_TOKENS, tensors::Tensors, unsupported};

const WORDS: &str = "embeddings.word_embeddings.weight";
const POSITIONS: &str = "embeddings.position_embeddings.weight";
const SEGMENTS: &str = "embeddings.token_type_embeddings.weight";

/// What `config.json` says of the model's shape.
#[derive(Clone, Deserialize)]
pub(crate) struct Config {
    model_type: String,
    hidden_act: String,
    hidden_size: usize,
    intermediate_size: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    vocab_size: usize,
    max_position_embeddings: usize,
    type_vocab_size: usize,
    layer_norm_eps: f32,
}

pub(crate) struct Bert {
    config: Config,
    /// The table of words is most of a model, and a text needs few rows, so it stays on disk.
    tensors: Tensors,
    /// Each with the first segment's row added.
    positions: Array2<f32>,
    input_norm: Norm,
    layers: Vec<Layer>,
}

struct Layer {
    query: Linear,
    key: Linear,
    value: Linear,
    attention_output: Linear,
    attention_norm: Norm,
    expand: Linear,
    contract: Linear,
    output_norm: Norm,
}

struct Linear {
    /// One row for each output.
    weight: Array2<f32>,
    bias: Array1<f32>,
}

struct Norm {
    weight: Array1<f32>,
    bias: Array1<f32>,
    epsilon: f32,
}

impl Bert {
    pub fn load(config: &Config, weights: &Path) -> Result<Self, Error> {
        let (width, inner, heads) =
            (config.hidden_size, config.intermediate_size, config.num_attention_heads);
        let is_bert = config.model_type == "bert" && config.hidden_act == "gelu";
        if !is_bert || width == 0 || !width.is_multiple_of(heads) {
            return Err(unsupported("only BERT models with the GELU activation are supported"));
        }
        if config.max_position_embeddings < MAX_TOKENS {
            return Err(unsupported(format!("the model reads fewer than {MAX_TOKENS} tokens")));
        }
        let tensors = Tensors::open(weights)?;
        let linear = |name: String, outputs, inputs| {
            let weight = tensors.matrix(&format!("{name}.weight"), [outputs, inputs])?;
            Ok::<_, Error>(Linear {
                weight,
                bias: tensors.vector(&format!("{name}.bias"), outputs)?,
            })
        };
        let norm = |name: String| {
            let part = |part| tensors.vector(&format!("{name}.LayerNorm.{part}"), width);
            let epsilon = config.layer_norm_eps;
            Ok::<_, Error>(Norm { weight: part("weight")?, bias: part("bias")?, epsilon })
        };
        let layer = |number| {
            let name = |part| format!("encoder.layer.{number}.{part}");
            Ok(Layer {
                query: linear(name("attention.self.query"), width, width)?,
                key: linear(name("attention.self.key"), width, width)?,
                value: linear(name("attention.self.value"), width, width)?,
                attention_output: linear(name("attention.output.dense"), width, width)?,
                attention_norm: norm(name("attention.output"))?,
                expand: linear(name("intermediate.dense"), inner, width)?,
                contract: linear(name("output.dense"), width, inner)?,
                output_norm: norm(name("output"))?,
            })
        };
        Ok(Self {
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_, Error>>()?,
            input_norm: norm("embeddings".to_owned())?,
            positions: tensors.matrix(POSITIONS, [config.max_position_embeddings, width])?
                + tensors.row(SEGMENTS, [config.type_vocab_size, width], 0)?,
            config: config.clone(),
            tensors,
        })
    }

    fn width(&self) -> usize {
        self.config.hidden_size
    }

    /// Takes at most [`MAX_TOKENS`].
    pub fn encode(&self, tokens: &[u32]) -> Result<Array2<f32>, Error> {
        let mut states = self.positions.slice_axis(Axis(0), (..tokens.len()).into()).to_owned();
        for (mut state, token) in states.rows_mut().into_iter().zip(tokens) {
            let shape = [self.config.vocab_size, self.width()];
            state += &self.tensors.row(WORDS, shape, *token as usize)?;
        }
        let (heads, states) = (self.config.num_attention_heads, self.input_norm.apply(states));
        Ok(self.layers.iter().fold(states, |states, layer| layer.apply(states, heads)))
    }
}

impl Layer {
    fn apply(&self, states: Array2<f32>, heads: usize) -> Array2<f32> {
        let attended = self.attention_output.apply(&self.attend(&states, heads));
        let states = self.attention_norm.apply(attended + states);
        let expanded = self.expand.apply(&states).mapv_into(gelu);
        self.output_norm.apply(self.contract.apply(&expanded) + states)
    }

    fn attend(&self, states: &Array2<f32>, heads: usize) -> Array2<f32> {
        let [query, key, value] = [&self.query, &self.key, &self.value].map(|it| it.apply(states));
        let (mut attended, size) = (Array2::zeros(states.dim()), states.ncols() / heads);
        for head in 0..heads {
            let columns = Slice::from(head * size..(head + 1) * size);
            let [query, key, value] =
                [&query, &key, &value].map(|it| it.slice_axis(Axis(1), columns));
            let mut shares = query.dot(&key.t()) / (size as f32).sqrt();
            for mut row in shares.rows_mut() {
                let most = row.fold(f32::MIN, |most, share| most.max(*share));
                row.mapv_inplace(|share| (share - most).exp());
                row /= row.sum();
            }
            attended.slice_axis_mut(Axis(1), columns).assign(&shares.dot(&value));
        }
        attended
    }
}

impl Linear {
    fn apply(&self, inputs: &Array2<f32>) -> Array2<f32> {
        let mut outputs = Array2::zeros((inputs.nrows(), self.bias.len())) + &self.bias;
        let add = |weight: ArrayView2<f32>, mut outputs: ArrayViewMut2<f32>| {
            general_mat_mul(1.0, inputs, &weight.t(), 1.0, &mut outputs);
        };
        // A query is one short text that someone waits for, so two cores share it.
        let half = self.bias.len() / 2;
        let weights = self.weight.view().split_at(Axis(0), half);
        let halves = outputs.view_mut().split_at(Axis(1), half);
        rayon::join(|| add(weights.0, halves.0), || add(weights.1, halves.1));
        outputs
    }
}

impl Norm {
    fn apply(&self, mut states: Array2<f32>) -> Array2<f32> {
        for mut row in states.rows_mut() {
            row -= row.sum() / row.len() as f32;
            row /= (row.dot(&row) / row.len() as f32 + self.epsilon).sqrt();
        }
        states * &self.weight + &self.bias
    }
}

/// Uses Abramowitz and Stegun's formula 7.1.28 for the error function. It needs no exponential, so
/// the compiler can do several values at once.
fn gelu(x: f32) -> f32 {
    const TERMS: [f32; 7] =
        [4.30638e-5, 2.765672e-4, 1.520143e-4, 9.270527e-3, 4.228201e-2, 7.052308e-2, 1.0];
    let z = x.abs() * std::f32::consts::FRAC_1_SQRT_2;
    let polynomial = TERMS.iter().fold(0.0, |sum, term| sum * z + term);
    let erf = 1.0 - 1.0 / (0..4).fold(polynomial, |power, _| power * power);
    0.5 * (x + x.abs() * erf)
}

#[cfg(test)]
mod tests {
    use super::gelu;

    #[test]
    fn gelu_is_x_times_the_normal_distribution() {
        for (x, share) in [(0.5, 0.691_462), (1.0, 0.841_345), (-2.0, 0.022_750), (1e9, 1.0)] {
            assert!((gelu(x) / x - share).abs() < 1e-5, "{x}");
        }
    }
}
