//! The outline of a cluster in two features, as four quarter ellipses about its centre, and the
//! fuzzy memberships that follow from it.

use crate::greatest;

pub struct Outline {
    /// The greatest distance of a member from the centre.
    pub radius: f64,
    /// For each feature, the radius on its low side and on its high side.
    pub arcs: [[f64; 2]; 2],
}

#[derive(Clone, Copy)]
pub enum Shape {
    Triangular,
    Gaussian,
}

/// How much a point belongs to a cluster.
pub struct Membership {
    pub by_distance: f64,
    pub by_feature: [f64; 2],
    /// The root mean square of the two.
    pub combined: f64,
}

impl Shape {
    /// The triangle reaches 0 at `reach`. The bell has the same width at half height.
    #[inline]
    pub fn at(self, offset: f64, reach: f64) -> f64 {
        let share = if offset == 0.0 { 0.0 } else { offset.abs() / reach };
        match self {
            Self::Triangular => (1.0 - share).max(0.0),
            Self::Gaussian => libm::exp2(-4.0 * share * share),
        }
    }
}

impl Outline {
    /// The outline of least area that holds the members, given as offsets from the centre.
    pub fn around(offsets: &[[f64; 2]]) -> Self {
        let radius = greatest(offsets.iter().map(|&[x, y]| libm::hypot(x, y)));
        let outer = outermost(offsets);
        // With the radii of one feature fixed, the least radii of the other follow.
        let other = |fixed: usize, radii: [f64; 2]| {
            [0, 1].map(|side| {
                let beside = outer
                    .iter()
                    .filter(|p| p[1 - fixed] != 0.0 && usize::from(p[1 - fixed] > 0.0) == side);
                let used = |p: &[f64; 2]| {
                    if p[fixed] == 0.0 {
                        0.0
                    } else {
                        p[fixed] / radii[usize::from(p[fixed] > 0.0)]
                    }
                };
                greatest(
                    beside.map(|p| p[1 - fixed].abs() / (1.0 - used(p).powi(2)).max(0.0).sqrt()),
                )
                .max(0.0)
            })
        };
        let [left, right] =
            [-1.0, 1.0].map(|sign| greatest(outer.iter().map(|p| sign * p[0])).max(0.0));
        let area =
            |across: [f64; 2]| (across[0] + across[1]) * other(0, across).iter().sum::<f64>();
        // The log of the area is convex in the radii's inverse squares, so each search has one valley.
        let best_right = |l: f64| valley(right, right + 2.0 * (left + right), |r| area([l, r]));
        let l = valley(left, left + 2.0 * (left + right), |l| area([l, best_right(l)]));
        let across = [l, best_right(l)];
        Self { radius, arcs: [across, other(0, across)] }
    }

    /// `factor` stretches every radius, and so sets how far the clusters overlap.
    pub fn membership(&self, offset: [f64; 2], shape: Shape, factor: f64) -> Membership {
        let by_feature = self.by_feature(offset, shape, factor);
        Membership {
            by_distance: shape.at(libm::hypot(offset[0], offset[1]), factor * self.radius),
            by_feature,
            combined: root_mean_square(by_feature),
        }
    }

    #[inline]
    fn by_feature(&self, [x, y]: [f64; 2], shape: Shape, factor: f64) -> [f64; 2] {
        let along = |offset: f64, arcs: &[f64; 2]| {
            shape.at(offset, factor * arcs[usize::from(offset > 0.0)])
        };
        [along(x, &self.arcs[0]), along(y, &self.arcs[1])]
    }

    #[inline]
    pub fn combined(&self, offset: [f64; 2], shape: Shape, factor: f64) -> f64 {
        root_mean_square(self.by_feature(offset, shape, factor))
    }

    /// Whether the triangular membership by distance is above 0.
    #[inline]
    pub fn reaches(&self, [x, y]: [f64; 2], factor: f64) -> bool {
        let (squared, reach) = (x * x + y * y, factor * self.radius);
        // The plain sum settles all but the points at the very edge.
        match (squared / (reach * reach) - 1.0).abs() > 1e-9 {
            true => squared < reach * reach,
            false => Shape::Triangular.at(libm::hypot(x, y), reach) > 0.0,
        }
    }
}

#[inline]
fn root_mean_square([x, y]: [f64; 2]) -> f64 {
    ((x * x + y * y) / 2.0).sqrt()
}

/// The offsets that no other in their quadrant passes in both features.
fn outermost(offsets: &[[f64; 2]]) -> Vec<[f64; 2]> {
    let mut sorted = offsets.to_vec();
    sorted.sort_unstable_by(|a, b| b[0].abs().total_cmp(&a[0].abs()));
    let mut reached = [[-1.0; 2]; 2];
    sorted.retain(|&[x, y]| {
        let highest = &mut reached[usize::from(x > 0.0)][usize::from(y > 0.0)];
        y.abs() > std::mem::replace(highest, y.abs().max(*highest))
    });
    sorted
}

/// Where a function with one valley is least, by golden section; the low end if it is flat.
fn valley(mut low: f64, mut high: f64, f: impl Fn(f64) -> f64) -> f64 {
    const GOLDEN: f64 = 0.618_033_988_749_894_9;
    let probe = |from: f64, to: f64| (from + GOLDEN * (to - from), f(from + GOLDEN * (to - from)));
    let (mut a, mut b) = (probe(high, low), probe(low, high));
    for _ in 0..56 {
        if a.1 <= b.1 {
            high = b.0;
            (a, b) = (probe(high, low), a);
        } else {
            low = a.0;
            (a, b) = (b, probe(low, high));
        }
    }
    if a.1 <= b.1 { a.0 } else { b.0 }
}
