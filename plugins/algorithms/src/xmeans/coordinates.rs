//! k-means for X-means on the points' coordinates.

use super::{Fit, MOST_PASSES, Space};
use crate::lloyd::Lloyd;
use crate::seeding::seeds;
use cutbench_stats::moments::{Moments, means, renumber};
use cutbench_stats::{Blocks, Points, Random, Threads};

pub struct Coordinates<'a> {
    points: Points<'a>,
    blocks: Blocks,
    threads: Threads<'a>,
}

impl<'a> Coordinates<'a> {
    pub fn new(points: Points<'a>, threads: Threads<'a>) -> Self {
        Self { points, blocks: Blocks::new(points), threads }
    }

    fn converge(&self, centres: Vec<f64>) -> Fit {
        let mut lloyd = Lloyd::new(self.points, &self.blocks, centres, self.threads);
        while lloyd.step() && lloyd.iterations < MOST_PASSES {}
        let mut labels = lloyd.labels();
        let k = renumber(&mut labels).len();
        let Moments { sizes, squares, .. } = Moments::new(self.points, &labels, k);
        let within = squares.chunks(self.points.d).map(|squares| squares.iter().sum()).collect();
        Fit { labels, sizes, within }
    }
}

impl Space for Coordinates<'_> {
    fn seeded(&self, k: usize, random: &mut Random) -> Fit {
        let chosen = seeds(self.points, &self.blocks, k, 1, random, self.threads);
        self.converge(self.points.select(&chosen).0)
    }

    fn halves(&self, members: &[u32], random: &mut Random) -> Fit {
        let (values, weights) = self.points.select(members);
        let part = Points { values: &values, weights: &weights, d: self.points.d };
        Coordinates::new(part, self.threads).seeded(2, random)
    }

    fn settled(&self, labels: Vec<u32>, k: usize) -> Fit {
        self.converge(means(self.points, &labels, k).1)
    }
}
