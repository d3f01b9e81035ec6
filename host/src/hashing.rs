//! Content hashes, for snapshots, seeds and the cache.

use rayon::prelude::*;
use serde::Serialize;

/// The bytes from which hashing is worth several threads.
const LARGE: usize = 1 << 20;

/// Each part goes in with its length, so that no two sequences of parts hash alike.
#[derive(Clone, Default)]
pub struct Hash(blake3::Hasher);

impl Hash {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn bytes(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.update(&(bytes.len() as u64).to_le_bytes());
        self.add(bytes)
    }

    fn add(&mut self, bytes: &[u8]) -> &mut Self {
        if bytes.len() > LARGE {
            self.0.update_rayon(bytes)
        } else {
            self.0.update(bytes)
        };
        self
    }

    pub fn value(&mut self, value: &impl Serialize) -> &mut Self {
        self.bytes(&serde_json::to_vec(value).expect("keys are text"))
    }

    pub fn numbers(&mut self, numbers: &[f64]) -> &mut Self {
        self.bytes(bytemuck::cast_slice(numbers))
    }

    /// As `numbers` of the table that has these columns, in row order.
    pub fn by_row(&mut self, columns: &[Vec<f64>]) -> &mut Self {
        let (n, d) = (columns[0].len(), columns.len());
        self.0.update(&((n * d * size_of::<f64>()) as u64).to_le_bytes());
        let (step, mut block) = ((LARGE / 4).div_ceil(d), Vec::new());
        for first in (0..n).step_by(step) {
            block.resize(step.min(n - first) * d, 0.0);
            block.par_chunks_mut(d).with_min_len(1024).enumerate().for_each(|(row, values)| {
                values.iter_mut().zip(columns).for_each(|(x, column)| *x = column[first + row]);
            });
            self.add(bytemuck::cast_slice(&block));
        }
        self
    }

    pub fn integers(&mut self, integers: &[u32]) -> &mut Self {
        self.bytes(bytemuck::cast_slice(integers))
    }

    pub fn digest(&self) -> u128 {
        let hash = self.0.finalize();
        u128::from_le_bytes(std::array::from_fn(|i| hash.as_bytes()[i]))
    }

    pub fn finish(&self) -> String {
        format!("{:032x}", self.digest())
    }

    pub fn seed(&self) -> u64 {
        self.digest() as u64
    }
}

/// The BLAKE3 hash of a file's bytes, as `b3sum` prints it.
pub fn of_file(bytes: &[u8]) -> String {
    blake3::hash(bytes).to_hex().to_string()
}
