//! The unranked examinations as points, with a coordinate for each leading school.
//!
//! Late steps have a few dozen points and a thousand schools. Those points span no more
//! dimensions than there are points, so they are clustered in that many, at the same distances.

use super::products::Products;
use cutbench_stats::lanes::{Lane, WIDTH};
use itertools::Itertools;
use ndarray::Array2;

pub struct Unranked<'a> {
    /// In the order of the points.
    pub examinations: Vec<usize>,
    /// schools x examinations.
    rates: &'a Array2<f64>,
    /// Most leaders go on leading, so their share is kept from step to step. A share is never
    /// taken off again, which would turn exact zeros and ties into noise.
    lasting: Share,
    /// For each school, whether that share has it.
    lasts: Vec<bool>,
}

/// What some schools add to the points' sums and inner products.
#[derive(Clone)]
struct Share {
    sums: Vec<f64>,
    products: Products,
}

impl Share {
    fn none(points: usize) -> Self {
        Self { sums: vec![0.0; points], products: Products::zero(points) }
    }

    /// `rates` has the lanes of one school after another.
    fn add(&mut self, rates: &[Lane]) {
        for school in rates.chunks(self.sums.len().div_ceil(WIDTH)) {
            for (sums, lane) in self.sums.chunks_mut(WIDTH).zip(school) {
                sums.iter_mut().zip(lane.0).for_each(|(sum, rate)| *sum += rate);
            }
        }
        self.products.add(rates);
    }
}

pub struct Profiles {
    pub points: Array2<f64>,
    /// Each point's mean rate.
    pub means: Vec<f64>,
}

impl<'a> Unranked<'a> {
    pub fn all(rates: &'a Array2<f64>) -> Self {
        let (schools, count) = rates.dim();
        let (lasting, lasts) = (Share::none(count), vec![false; schools]);
        Self { examinations: (0..count).collect(), rates, lasting, lasts }
    }

    pub fn remove(&mut self, exam: usize) {
        if let Some(at) = self.examinations.iter().position(|&other| other == exam) {
            self.examinations.swap_remove(at);
            self.lasting.sums.swap_remove(at);
            self.lasting.products.swap_remove(at);
        }
    }

    fn rates_of(&self, school: usize) -> &'a [f64] {
        self.rates.row(school).to_slice().expect("the layout is standard")
    }

    /// Each point's mean rate at some schools.
    pub fn means(&self, schools: &[usize]) -> Vec<f64> {
        let mut sums = vec![0.0; self.rates.ncols()];
        for &school in schools {
            sums.iter_mut().zip(self.rates_of(school)).for_each(|(sum, rate)| *sum += rate);
        }
        self.examinations.iter().map(|&exam| sums[exam] / schools.len() as f64).collect()
    }

    pub fn whole(&self, schools: &[usize]) -> Profiles {
        let rates = schools.iter().map(|&school| self.rates_of(school)).collect_vec();
        let mut values = Vec::with_capacity(self.examinations.len() * schools.len());
        for &exam in &self.examinations {
            values.extend(rates.iter().map(|rates| rates[exam]));
        }
        let points = Array2::from_shape_vec((self.examinations.len(), schools.len()), values);
        Profiles { points: points.expect("each has every school"), means: self.means(schools) }
    }

    /// `will_last` guesses whether a school will lead in all later steps. It decides only the
    /// order of some sums.
    pub fn in_few_coordinates(
        &mut self,
        schools: &[usize],
        will_last: impl Fn(usize) -> bool,
    ) -> Profiles {
        let count = self.examinations.len();
        if schools.len() <= count {
            return self.whole(schools);
        }
        let still_leading = schools.iter().filter(|&&school| self.lasts[school]).count();
        if still_leading < self.lasts.iter().filter(|&&lasts| lasts).count() {
            self.lasting = Share::none(count);
            self.lasts.fill(false);
        }
        let (mut joining, mut passing) = (Vec::new(), Vec::new());
        for &school in schools {
            if !self.lasts[school] {
                self.lasts[school] = will_last(school);
                let (rates, into) = (
                    self.rates_of(school),
                    if self.lasts[school] { &mut joining } else { &mut passing },
                );
                into.extend(self.examinations.chunks(WIDTH).map(|eight| {
                    Lane(std::array::from_fn(|i| eight.get(i).map_or(0.0, |&exam| rates[exam])))
                }));
            }
        }
        self.lasting.add(&joining);
        let mut all = self.lasting.clone();
        all.add(&passing);
        let means = all.sums.iter().map(|sum| sum / schools.len() as f64).collect();
        Profiles { points: all.products.points(), means }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand::RngExt;

    #[test]
    fn few_coordinates_keep_the_products_as_schools_and_examinations_come_and_go() {
        let mut random = cutbench_stats::random(1, 0);
        let mut rates = Array2::from_shape_fn((200, 45), |_| random.random_range(0.0..1.0));
        let twin = rates.column(0).to_owned();
        rates.column_mut(1).assign(&twin);
        let mut unranked = Unranked::all(&rates);
        for step in 0..43 {
            // Every seventh step loses a school that was thought to last.
            let leads = |&school: &usize| match school {
                0 => step % 7 != 6,
                _ => school < 40 + 2 * step || random.random_bool(0.1),
            };
            let schools = (0..200).filter(leads).collect_vec();
            let few = unranked.in_few_coordinates(&schools, |school| school < 30 + 2 * step);
            let whole = unranked.whole(&schools);
            let errors = few.points.dot(&few.points.t()) - whole.points.dot(&whole.points.t());
            assert!(errors.iter().all(|error| error.abs() < 1e-11), "step {step}");
            assert!(few.means.iter().zip(whole.means).all(|(a, b)| (a - b).abs() < 1e-14));
            assert!(few.points.ncols() < unranked.examinations.len());
            assert_eq!(few.points.row(0), few.points.row(1));
            let leaving = random.random_range(2..unranked.examinations.len());
            unranked.remove(unranked.examinations[leaving]);
        }
    }
}
